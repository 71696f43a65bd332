#pragma once

#include <string>
#include <vector>

#include "watch/product.h"

namespace cuda_doctor::watch {

enum class Role {
  none,
  build_tool,  // make or ninja
  compiler,    // or something in its place that may start the real one
  launcher,    // ccache and its like, with a compiler after it
  front_end,   // a step of nvcc
  tool,        // makes an object, an archive or a program, but not from C++
  remote,      // runs its command in a container or on another machine
  debugger,    // traces programs itself, and so cannot be traced
};

// By its name.
Role role_of(const std::string& program);

// The folder that make or ninja works in; empty if it is only asked a question.
std::string folder_of_build(const CompileCommand& command);

// Whether a remote command names a compiler or a build tool.
bool may_compile(const Words& arguments);

// Whether CMake, Meson, configure or SCons is only trying out the compiler there.
bool is_configuration_test(const std::string& path);

// What a compiler or a tool makes. Reads its response files, and looks for the libraries that it
// names. An archive that is added to is among its own inputs.
std::vector<Product> products_of(const CompileCommand& command);

// The archive that `ar` writes; empty for any other command.
std::string archive_of(const CompileCommand& command);

}  // namespace cuda_doctor::watch
