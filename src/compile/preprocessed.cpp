#include "compile/preprocessed.h"

#include <re2/re2.h>

#include <cstring>
#include <mutex>
#include <unordered_map>

#include "layout/tokens.h"
#include "toolchain/shell_words.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

bool lies_under(const std::string& path, const std::string& folder) {
  return !folder.empty() && path.size() > folder.size() && path.starts_with(folder) &&
         path[folder.size()] == '/';
}

std::string without_last_slash(std::string folder) {
  while (folder.ends_with('/')) folder.pop_back();
  return folder;
}

// `__has_include` looks for files that are then never read.
std::vector<std::string> names_tested_in(const std::string& file) {
  static std::mutex mutex;
  static std::unordered_map<std::string, std::vector<std::string>> known;
  static const RE2 kTest(R"((?i)has_include\w*\s*\(\s*[<"]([^>"\n]+))", RE2::Latin1);
  const std::lock_guard lock(mutex);
  const auto [names, is_new] = known.try_emplace(file);
  if (is_new && fs::is_regular_file(file)) {
    const std::string text = read_file(file);
    re2::StringPiece rest(text);
    for (std::string name; RE2::FindAndConsume(&rest, kTest, &name);) names->second.push_back(name);
  }
  return names->second;
}

// Takes the search folders and the real compiler from what `-v` printed.
void note_verbose_output(std::string_view output, const fs::path& directory, SourcesRead& read) {
  static const RE2 kIgnored(R"re(ignoring \w+ directory "(.*)")re", RE2::Latin1);
  bool in_list = false;
  bool list_seen = false;
  for (const std::string_view line : split_lines(output)) {
    std::string folder;
    if (contains(line, "clang version")) read.is_clang = true;
    if (line.ends_with("search starts here:") || line == "End of search list.") {
      in_list = line.ends_with(':');
      list_seen = true;
    } else if (in_list || RE2::FullMatch(std::string(line), kIgnored, &folder)) {
      const fs::path path = directory / (in_list ? std::string(trim(line)) : folder);
      // gcc names a system header by its real path when that is shorter.
      std::error_code ignored;
      read.inputs.headers.folders.insert(without_last_slash(path));
      read.inputs.headers.folders.insert(without_last_slash(fs::weakly_canonical(path, ignored)));
    } else if (line.starts_with(' ') && (contains(line, "/cc1") || contains(line, " -cc1 "))) {
      read.inputs.files.insert(directory / split_shell_line(line).commands.at(0).at(0));
    }
  }
  if (!list_seen) read.inputs.repeatable = false;
}

// A header may have been named from any search folder or any includer's folder that it lies under.
void note_header_names(Inputs& inputs, const std::set<std::string>& files) {
  for (const std::string& file : files) inputs.headers.folders.insert(fs::path(file).parent_path());
  for (const std::string& file : files) {
    for (std::size_t slash = file.find('/', 1); slash != std::string::npos;
         slash = file.find('/', slash + 1)) {
      if (inputs.headers.folders.contains(file.substr(0, slash))) {
        inputs.headers.names.insert(file.substr(slash + 1));
      }
    }
    for (std::string& name : names_tested_in(file)) inputs.headers.names.insert(std::move(name));
  }
}

std::string_view after_search_list(std::string_view output) {
  constexpr std::string_view kEnd = "End of search list.\n";
  const std::size_t end = output.find(kEnd);
  return end == std::string_view::npos ? output : output.substr(end + kEnd.size());
}

}  // namespace

void note_preprocessed(std::string_view text, const fs::path& directory, const fs::path& toolkit,
                       SourcesRead& read) {
  std::error_code ignored;
  const std::string real_toolkit = fs::weakly_canonical(toolkit, ignored);
  std::unordered_map<std::string_view, bool> is_own;
  std::set<std::string> files;
  bool in_own_file = false;
  for (const std::string_view line : split_lines(text)) {
    if (!line.starts_with("# ") || !contains(line, "\"")) {
      if (in_own_file && (contains(line, "int128") || contains(line, "no_unique_address")))
        read.misleads_lowering = true;
      continue;
    }
    const std::size_t open = line.find('"');
    const std::size_t close = line.rfind('"');
    const std::string_view spelled = line.substr(open + 1, close - open - 1);
    const auto [known, is_new] = is_own.try_emplace(spelled);
    if (is_new && !spelled.starts_with('<') && !spelled.ends_with('/')) {
      const std::string file = directory / marker_path(spelled);
      files.insert(file);
      known->second = !contains(line.substr(close), "3") && !lies_under(file, toolkit) &&
                      !lies_under(file, real_toolkit);
      if (known->second) read.own_files.insert(file);
    }
    in_own_file = known->second;
  }
  read.inputs.files.insert(files.begin(), files.end());
  note_header_names(read.inputs, files);
}

void preprocess(const Workspace& workspace, std::vector<std::string> arguments,
                const fs::path& output, const fs::path& toolkit, SourcesRead& read) {
  arguments.emplace_back("-v");
  try {
    note_verbose_output(workspace.run(std::move(arguments)), workspace.directory(), read);
  } catch (const Rejection& rejection) {
    read.inputs.repeatable = false;
    throw Rejection{std::string(after_search_list(rejection.output))};
  }
  // `-include` looks in the working directory first.
  read.inputs.headers.folders.insert(without_last_slash(workspace.directory()));
  note_preprocessed(read_file(output), workspace.directory(), toolkit, read);
}

void note_program(const std::string& name, const std::string& search_path, Inputs& inputs) {
  if (contains(name, "/")) {
    inputs.files.insert(fs::absolute(name));
    return;
  }
  // Each place is noted up to the one that has it, so that it must stay absent from the others.
  for (const std::string& folder : split(search_path, ':')) {
    const fs::path candidate = fs::absolute(fs::path(folder) / name);
    inputs.files.insert(candidate);
    std::error_code ignored;
    // A launcher such as ccache, posing as the compiler, runs the next one.
    if (fs::exists(candidate, ignored) &&
        !contains(fs::canonical(candidate, ignored).string(), "ccache"))
      return;
  }
}

std::vector<std::string> unread_macros(const std::vector<std::string>& macros,
                                       const SourcesRead& read) {
  std::vector<std::string> names;
  names.reserve(macros.size());
  for (const std::string& macro : macros)
    names.push_back(macro.substr(0, macro.find_first_of("=(")));
  const auto mentions = [](const std::string& text, const std::string& name) {
    const auto is_letter = [&](std::size_t at) {
      return at < text.size() &&
             (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
    };
    for (std::size_t at = 0; at < text.size(); ++at) {
      const void* found = memmem(&text[at], text.size() - at, name.data(), name.size());
      if (found == nullptr) return false;
      at = static_cast<const char*>(found) - text.data();
      if (!is_letter(at - 1) && !is_letter(at + name.size())) return true;
    }
    return false;
  };
  for (const std::string& file : read.inputs.files) {
    const bool is_source = read.inputs.headers.names.contains(fs::path(file).filename());
    if (names.empty() || !is_source || !fs::is_regular_file(file)) continue;
    const std::string text = read_file(file);
    std::erase_if(names, [&](const std::string& name) { return mentions(text, name); });
  }
  return names;
}

}  // namespace cuda_doctor
