#pragma once

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// The value of a line such as "Name: torch" or "home = /usr/bin"; empty if there is none.
std::string field_of(std::string_view text, std::string_view name);

// Those for Linux, of a METADATA file.
std::vector<Requirement> read_requirements(std::string_view metadata);

// The oldest glibc that the manylinux tags in a text name.
std::optional<Release> promised_glibc(std::string_view tags);

// Where pip puts a wheel's member.
fs::path installed_location(const std::string& member);

// What Python code does before its extensions are loaded, going by its text.
struct PythonHabits {
  bool loads_libraries = false;
  bool prefers_pip = false;  // it looks for NVIDIA's libraries in pip's folders first
  bool imports_torch = false;

  void add(const std::string& code);
};

// Fills the distributions and their claims, from pip's and conda's records.
void read_distributions(PythonEnvironment& environment);

// Sets the owner and the release of a file that the environment's records list.
void find_owner(const PythonEnvironment& environment, Binary& binary);

// The text of a small file; empty if it cannot be read.
std::string text_or_nothing(const fs::path& path);

}  // namespace cuda_doctor::binaries
