# find_package(CudaDoctor) gives the program CudaDoctor::cuda-doctor, the header library
# CudaDoctor::device_memory and the function cuda_doctor_check().
include(${CMAKE_CURRENT_LIST_DIR}/CudaDoctorTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/CudaDoctorCheck.cmake)
