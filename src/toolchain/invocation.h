#pragma once

#include <functional>
#include <string>
#include <vector>

#include "toolchain/options.h"
#include "util/files.h"

namespace cuda_doctor {

// A compiler's command line, understood.
struct Invocation {
  using Choice = std::function<bool(const Option&)>;

  Dialect dialect = Dialect::nvcc;
  std::string program;
  std::vector<Option> options;
  std::vector<fs::path> files_read;  // response files, which `options` holds the contents of

  // Response files are found from `directory`. Throws Error.
  static Invocation parse(Dialect dialect, std::string program, const Words& flags,
                          const fs::path& directory);
  // nvcc's gets the flags of NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS too.
  static Invocation of(const CompileCommand& command, Dialect dialect);

  Words flags() const { return words_of(options); }
  // The program, the flags, then `more`.
  Words arguments(const Words& more = {}) const;

  bool has(std::string_view name) const;
  bool has(Trait trait) const;
  std::string last_value(std::string_view name) const;
  // Of the options that have `trait`, also those that nvcc hands on, with lists taken apart.
  Words values_of(Trait trait) const;
  // "NAME" or "NAME=value", for each macro that is still defined at the end.
  Words macros() const;
  // For nvcc, those that it hands on as they are; for a host compiler, all.
  std::vector<Option> host_options() const;

  void add(const Words& words);
  void add_for_host(const std::string& word);
  void remove(const Choice& chosen);
  void remove(unsigned any_trait);
  void remove_for_host(const Choice& chosen);
};

// Keeps nvcc from adding again what Invocation::of has taken from its variables.
const Variables& without_nvcc_variables();

// Whether a host compiler's flag or a `-D` is known to move members.
bool changes_layouts(const std::string& flag);

}  // namespace cuda_doctor
