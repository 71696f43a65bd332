#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compile/workspace.h"

namespace cuda_doctor {

// What the preprocessor read, over all passes of one file.
struct SourcesRead {
  Inputs inputs;
  std::set<std::string> own_files;  // not system or toolkit headers
  // One of those uses what lowered code does not show: __int128, which it spells as long long,
  // or [[no_unique_address]], whose empty members it leaves out.
  bool misleads_lowering = false;
  bool is_clang = false;
};

// Runs a host compiler's `-E` command, which writes `output`, and notes what it read and where it
// searched. Files under `toolkit` are not the user's own.
void preprocess(const Workspace& workspace, std::vector<std::string> arguments,
                const fs::path& output, const fs::path& toolkit, SourcesRead& read);

// The same for text that nvcc has preprocessed out of sight.
void note_preprocessed(std::string_view text, const fs::path& directory, const fs::path& toolkit,
                       SourcesRead& read);

// Notes the file that a program name stands for now, and that another may come before it later.
void note_program(const std::string& name, const std::string& search_path, Inputs& inputs);

// Of `-D` macros (`NAME` or `NAME=value`), the names that none of the files mentions.
std::vector<std::string> unread_macros(const std::vector<std::string>& macros,
                                       const SourcesRead& read);

}  // namespace cuda_doctor
