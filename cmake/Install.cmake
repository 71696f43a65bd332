include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Installs what `cuda-doctor generate KIND` prints as FOLDER/NAME.
function(install_generated kind folder name)
  set(file ${PROJECT_BINARY_DIR}/generated/${name})
  install(CODE "file(MAKE_DIRECTORY [[${PROJECT_BINARY_DIR}/generated]])
    execute_process(COMMAND [[$<TARGET_FILE:cuda-doctor>]] generate ${kind}
                    OUTPUT_FILE [[${file}]] COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endfunction()

add_library(device_memory INTERFACE)
install(TARGETS cuda-doctor device_memory EXPORT CudaDoctor
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY probes/include/cuda_doctor TYPE INCLUDE
        FILES_MATCHING PATTERN device_memory.cuh)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE CHANGELOG.md TYPE DOC)
install(FILES reports/report.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/cuda-doctor)
install_generated(man man/man1 cuda-doctor.1)
install_generated(bash bash-completion/completions cuda-doctor)
install_generated(zsh zsh/vendor-completions _cuda-doctor)
install_generated(fish fish/vendor_completions.d cuda-doctor.fish)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/CudaDoctor)
write_basic_package_version_file(CudaDoctorConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(EXPORT CudaDoctor NAMESPACE CudaDoctor:: FILE CudaDoctorTargets.cmake
        DESTINATION ${package_folder})
install(FILES cmake/CudaDoctorConfig.cmake cmake/CudaDoctorCheck.cmake cmake/CudaDoctorGraph.cmake
              cmake/CudaDoctorRun.cmake ${PROJECT_BINARY_DIR}/CudaDoctorConfigVersion.cmake
        DESTINATION ${package_folder})
