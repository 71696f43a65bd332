find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(NATIVE REQUIRED IMPORTED_TARGET
                  libdw libelf re2 libzstd liblz4 libarchive libxxhash libutf8proc capstone)

# Distributions ship no static fmt, and the self-contained executable needs one.
set(fmt_target fmt::fmt-header-only)
if(CUDA_DOCTOR_QUICK)
  set(fmt_target fmt::fmt)
endif()

add_library(cuda_doctor_libraries INTERFACE)
target_link_libraries(cuda_doctor_libraries INTERFACE
  ${fmt_target} nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus PkgConfig::NATIVE
  Threads::Threads)
