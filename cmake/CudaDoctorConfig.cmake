# find_package(CudaDoctor) gives the program CudaDoctor::cuda-doctor, the header library
# CudaDoctor::device_memory and the functions cuda_doctor_check() and cuda_doctor_check_project().
include(${CMAKE_CURRENT_LIST_DIR}/CudaDoctorTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/CudaDoctorCheck.cmake)
