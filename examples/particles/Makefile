NVCC ?= nvcc
NVCCFLAGS ?= -std=c++17 -arch=sm_80
CUDA_DOCTOR ?= cuda-doctor
SOURCES = main.cu

# Order-only, so that the check comes first but a passing one rebuilds nothing.
particles: $(SOURCES) particle.h | cuda-check
	$(NVCC) $(NVCCFLAGS) $(SOURCES) -o $@

.PHONY: cuda-check
cuda-check:
	$(CUDA_DOCTOR) check $(SOURCES) --no-probes --nvcc $(NVCC) -- $(NVCCFLAGS)
