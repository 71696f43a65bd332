#pragma once

#include <string>
#include <vector>

#include "util/files.h"

namespace cuda_doctor {

struct NvccOption {
  std::string name;  // the short name ("-D", "-Xcompiler"); empty for an input file
  std::string value;
  std::vector<std::string> words;  // as written
};

// Options files, found from `directory`, are replaced by what they hold, and added to `files_read`.
// An option that nvcc does not know keeps its whole word as its name. Throws Error.
std::vector<NvccOption> parse_nvcc_options(const std::vector<std::string>& arguments,
                                           const fs::path& directory,
                                           std::vector<fs::path>* files_read = nullptr);

NvccOption make_nvcc_option(const std::string& name, const std::string& value);

std::vector<std::string> words_of(const std::vector<NvccOption>& options);

bool selects_architecture(const NvccOption& option);

// The parts of a list value: commas part them, except after a backslash or in double quotes.
std::vector<std::string> list_items(const std::string& value);

// What an option hands to the host compiler: the words of `-Xcompiler`, or an unknown option.
std::vector<std::string> host_flags_of(const NvccOption& option);

// "NAME" or "NAME=value", for each macro that is still defined at the end of the command line.
std::vector<std::string> defined_macros(const std::vector<NvccOption>& options);

}  // namespace cuda_doctor
