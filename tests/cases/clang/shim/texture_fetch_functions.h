// clang includes this when it does not know the toolkit, and CUDA 13 lacks it.
