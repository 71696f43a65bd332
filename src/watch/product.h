#pragma once

#include <string>
#include <vector>

#include "toolchain/database_entry.h"

namespace cuda_doctor::watch {

// One source of one command.
struct Compile {
  DatabaseEntry entry;
  std::string facts;  // names what was found in it, in the cache
};

// A file that a command of the build made.
struct Product {
  std::string path;
  bool is_linked = false;  // a program or a shared library, and so no part of another product
  std::vector<Compile> compiles;
  Words inputs;       // the objects and libraries that went into it
  std::string build;  // the folder of the make or ninja that made it; empty without one
  std::string facts;  // names what an inspection found, in the cache
};

}  // namespace cuda_doctor::watch
