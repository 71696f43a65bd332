cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "GPUs to build for")
project(particles LANGUAGES CXX CUDA)

find_package(CudaDoctor REQUIRED)

add_executable(particles main.cu)
cuda_doctor_check(particles)
