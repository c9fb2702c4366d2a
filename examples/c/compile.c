/* Compiles a file to standard output: compile FILE [FLAG...]. docs/libraries.md says how to build it. */

#include <stdio.h>
#include <stdlib.h>

#include "tdllc.h"

/* Gives null if the file cannot be read. */
static void *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file) return NULL;
  long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  void *data = length < 0 ? NULL : malloc((size_t)length + 1);
  rewind(file);
  if (data) *size = fread(data, 1, (size_t)length, file);
  fclose(file);
  return data;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    fprintf(stderr, "usage: compile FILE [FLAG...] (tdllc %s)\n", tdllc_version());
    return 1;
  }
  const char *path = argv[1], *const *flags = (const char *const *)argv + 2;
  size_t flag_count = (size_t)argc - 2, size = 0;
  void *data = read_file(path, &size);
  if (!data) {
    perror(path);
    return 1;
  }

  TdllcCompiler *compiler = tdllc_compiler_new(flags, flag_count);
  TdllcInput input = {path, data, size};
  const TdllcResult *result = tdllc_compile(compiler, &input, 1);

  for (size_t i = 0; i < result->diagnostic_count; i++) fprintf(stderr, "%s\n", result->diagnostics[i].text);
  fwrite(result->output, 1, result->output_size, stdout);
  int failed = result->status != TDLLC_STATUS_OK;

  tdllc_result_free(result);
  tdllc_compiler_free(compiler);
  free(data);
  return failed;
}
