# The target `packages` leaves the .deb, the self-contained tarball and the wheel in packages/.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The cuda-doctor project")
set(CPACK_PACKAGE_DESCRIPTION
    "Checks CUDA toolchains, sources, binaries and build logs, and needs no GPU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS clang)
include(CPack)

# The same archives as the ordinary program, linked again. Linking the layers' targets would bring
# in the shared libraries that they were compiled against.
get_property(layers GLOBAL PROPERTY CUDA_DOCTOR_LAYERS)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE layer_archives)
add_executable(cuda-doctor-static EXCLUDE_FROM_ALL src/main.cpp packaging/static_support.cpp)
set_target_properties(cuda-doctor-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                      LINK_DEPENDS "${layer_archives}")
target_include_directories(cuda-doctor-static PRIVATE src
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_options(cuda-doctor-static PRIVATE -static -s LINKER:--build-id=sha1,--wrap=dlopen
                    LINKER:-Map=${PROJECT_BINARY_DIR}/cuda-doctor-static.map)
target_link_libraries(cuda-doctor-static PRIVATE
  -Wl,--start-group ${layer_archives} ${NATIVE_STATIC_LDFLAGS} -Wl,--end-group)
add_dependencies(cuda-doctor-static ${layers})

set(tarball cuda-doctor-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
add_custom_target(packages
  COMMAND ${CMAKE_CPACK_COMMAND} --config CPackConfig.cmake
  COMMAND ${PROJECT_SOURCE_DIR}/packaging/tarball.sh ${PROJECT_BINARY_DIR} ${tarball}
  COMMAND python3 -B ${PROJECT_SOURCE_DIR}/packaging/wheel.py packages/${tarball}.tar.gz
          ${PROJECT_VERSION} ${PROJECT_DESCRIPTION}
  VERBATIM)
add_dependencies(packages cuda-doctor cuda-doctor-static)
