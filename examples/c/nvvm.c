/* Compiles through libNVVM's interface, whoever's library that is: nvvm LIBDEVICE [MODULE | OPTION]... */

#include <nvvm.h>
#include <stdio.h>
#include <stdlib.h>

static nvvmProgram program;

static void print(nvvmResult (*get_size)(nvvmProgram, size_t *), nvvmResult (*get)(nvvmProgram, char *), FILE *out) {
  size_t size = 0;
  char *text = get_size(program, &size) == NVVM_SUCCESS ? malloc(size) : NULL;
  if (text && get(program, text) == NVVM_SUCCESS) fputs(text, out);
  free(text);
}

static void check(nvvmResult result) {
  if (result == NVVM_SUCCESS) return;
  fprintf(stderr, "%s\n", nvvmGetErrorString(result));
  print(nvvmGetProgramLogSize, nvvmGetProgramLog, stderr);
  exit(1);
}

static void add(nvvmResult (*add_module)(nvvmProgram, const char *, size_t, const char *), const char *path) {
  FILE *file = fopen(path, "rb");
  long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  char *bytes = size < 0 || fseek(file, 0, SEEK_SET) != 0 ? NULL : malloc((size_t)size + 1);
  if (!bytes || fread(bytes, 1, (size_t)size, file) != (size_t)size) {
    perror(path);
    exit(1);
  }
  check(add_module(program, bytes, (size_t)size, path));
  free(bytes);
  fclose(file);
}

int main(int argc, char **argv) {
  const char **options = calloc((size_t)argc, sizeof *options);
  int option_count = 0;
  if (argc < 3 || !options) {
    fprintf(stderr, "usage: %s LIBDEVICE [MODULE | OPTION]...\n", argv[0]);
    return 1;
  }
  check(nvvmCreateProgram(&program));
  for (int i = 2; i < argc; i++) {
    if (argv[i][0] == '-') options[option_count++] = argv[i];
    else add(nvvmAddModuleToProgram, argv[i]);
  }
  add(nvvmLazyAddModuleToProgram, argv[1]);
  check(nvvmVerifyProgram(program, option_count, options));
  check(nvvmCompileProgram(program, option_count, options));
  print(nvvmGetCompiledResultSize, nvvmGetCompiledResult, stdout);
  check(nvvmDestroyProgram(&program));
  free(options);
  return 0;
}
