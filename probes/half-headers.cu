// Preprocessed with and without a macro, to see whether these headers read it.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
