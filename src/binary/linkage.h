#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_doctor::binaries {

struct Export {
  std::size_t hash = 0;  // of the name
  std::string_view name;
  std::uint16_t version = 0;  // an index into the file's version names
  bool hidden = false;        // not the default version: `name@V`, and not `name@@V`
};

struct Import {
  std::string name;
  std::size_t hash = 0;
  std::string version;  // empty if any will do
  std::string library;  // that had this version when the file was linked
  bool lazy = false;    // the loader may leave it until the first call
  bool copied = false;  // a program's own copy of a library's variable
};

std::size_t symbol_hash(std::string_view name);

// What a file needs and offers.
struct Linkage {
  std::string soname;
  std::vector<std::string> needed;
  std::vector<std::string> rpath;
  std::optional<std::vector<std::string>> runpath;
  bool no_default_folders = false;                                  // linked with -z nodefaultlib
  std::map<std::string, std::vector<std::string>> needed_versions;  // by library
  std::vector<std::string> defined_versions;
  std::vector<std::string> version_names;  // by index; none in a file without versions
  std::vector<Import> imports;             // by name; without weak ones and those that nothing uses
  std::vector<Export> exports;             // by hash
  std::shared_ptr<const std::string> names;  // that the exports point into

  bool imports_symbol(std::string_view symbol) const;
  bool exports_symbol(std::string_view symbol) const;
  std::span<const Export> definitions(std::string_view symbol, std::size_t hash) const;
  // Whether glibc's loader would take a definition in this file for the import.
  bool satisfies(const Import& import) const;
  // Whether the loader lets a file load that was linked against this one's `version`.
  bool accepts_version(const std::string& version) const;
};

// The folders of an RPATH or of LD_LIBRARY_PATH. An empty one is the working directory.
std::vector<std::string> split_search_path(std::string_view text);

}  // namespace cuda_doctor::binaries
