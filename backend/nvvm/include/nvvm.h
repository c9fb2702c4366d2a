/* tdgen's libnvvm: compiles LLVM IR to PTX, with the functions, numbers and options of NVIDIA's libNVVM.
 * docs/libnvvm.md lists the options. Any number of threads may call these at once. */

#ifndef NVVM_H
#define NVVM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  NVVM_SUCCESS = 0,
  NVVM_ERROR_OUT_OF_MEMORY = 1,            /* There is no room to copy a module. */
  NVVM_ERROR_PROGRAM_CREATION_FAILURE = 2, /* Never returned. */
  NVVM_ERROR_IR_VERSION_MISMATCH = 3,      /* !nvvmir.version has a higher major number than nvvmIRVersion. */
  NVVM_ERROR_INVALID_INPUT = 4,            /* A buffer is null, a module is empty, or an architecture is unknown. */
  NVVM_ERROR_INVALID_PROGRAM = 5,          /* The program is null. */
  NVVM_ERROR_INVALID_IR = 6,               /* Verifying found a fault. */
  NVVM_ERROR_INVALID_OPTION = 7,           /* An option is unknown, repeated or refused. */
  NVVM_ERROR_NO_MODULE_IN_PROGRAM = 8,     /* There is no module, or there are only lazy ones. */
  NVVM_ERROR_COMPILATION = 9,              /* Compiling found a fault. */
  NVVM_ERROR_CANCELLED = 10                /* Never returned. */
} nvvmResult;

/* Modules, and the PTX and the log that were last made of them. */
typedef struct _nvvmProgram *nvvmProgram;

/* The name of a result. It is never null, and must not be freed. */
const char *nvvmGetErrorString(nvvmResult result);

/* In these three, a null pointer says that a number is not wanted. */

/* The version of libNVVM that this stands in for. */
nvvmResult nvvmVersion(int *major, int *minor);
/* The newest versions of NVVM IR and of its debug metadata that are read. */
nvvmResult nvvmIRVersion(int *ir_major, int *ir_minor, int *debug_major, int *debug_minor);
/* The newest LLVM whose IR is read. It is the same for each architecture, such as "compute_80". */
nvvmResult nvvmLLVMVersion(const char *architecture, int *major);

nvvmResult nvvmCreateProgram(nvvmProgram *program);
/* Frees the program, and sets it to null. */
nvvmResult nvvmDestroyProgram(nvvmProgram *program);

/* Copies a module, as text or bitcode, into the program. The log calls it `name`, which may be null. */
nvvmResult nvvmAddModuleToProgram(nvvmProgram program, const char *module, size_t size, const char *name);
/* The same for a library, such as libdevice. Only what the other modules need is compiled, and it is not exported. */
nvvmResult nvvmLazyAddModuleToProgram(nvvmProgram program, const char *module, size_t size, const char *name);

/* Checks the options, and that the modules are well formed and link. */
nvvmResult nvvmVerifyProgram(nvvmProgram program, int option_count, const char **options);
/* Links the modules and compiles them. */
nvvmResult nvvmCompileProgram(nvvmProgram program, int option_count, const char **options);

/* Each size counts the final NUL, and a buffer must have that much room. */

/* The PTX. It is empty unless the last compilation succeeded. */
nvvmResult nvvmGetCompiledResultSize(nvvmProgram program, size_t *size);
nvvmResult nvvmGetCompiledResult(nvvmProgram program, char *buffer);
/* Why the last verification or compilation failed. It is empty after a success. */
nvvmResult nvvmGetProgramLogSize(nvvmProgram program, size_t *size);
nvvmResult nvvmGetProgramLog(nvvmProgram program, char *buffer);

#ifdef __cplusplus
}
#endif

#endif
