#include "toolchain/invocation.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "toolchain/shell_words.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::size_t kMostResponseFiles = 256;

class ResponseFileExpander {
 public:
  ResponseFileExpander(const fs::path& directory, std::vector<fs::path>& files_read)
      : directory_(directory), files_read_(files_read) {}

  // gcc replaces `@file` wherever it stands, before it looks at any option.
  Words for_host(const Words& words) {
    Words expanded;
    for (const std::string& word : words) {
      const Words held =
          word.starts_with('@') ? for_host(words_in(word.substr(1), true)) : Words{word};
      expanded.insert(expanded.end(), held.begin(), held.end());
    }
    return expanded;
  }

  void add_for_nvcc(const Words& words, std::vector<Option>& options) {
    for (Option& option : parse_options(Dialect::nvcc, words)) {
      const Words host_words = host_words_of(option);
      if (option.name == "-optf") {
        for (const std::string& file : list_items(option.value))
          add_for_nvcc(words_in(file, false), options);
      } else if (option.is_input() && option.value.starts_with('@')) {
        // nvcc refuses `@file`, but ninja's response files stand in databases in that form.
        add_for_nvcc(words_in(option.value.substr(1), false), options);
      } else if (const Words expanded = for_host(host_words); expanded != host_words) {
        for (const std::string& word : expanded)
          options.push_back(parse_options(Dialect::nvcc, {for_host_compiler(word)})[0]);
      } else {
        options.push_back(std::move(option));
      }
    }
  }

 private:
  Words words_in(const std::string& name, bool single_quotes_group) {
    if (files_read_.size() == kMostResponseFiles) {
      throw Error("it has over {} response files, or one that names itself", kMostResponseFiles);
    }
    const fs::path& file = files_read_.emplace_back(directory_ / name);
    // CMake writes a module map during the build. A file that needs it fails on its own `import`.
    if (file.extension() == ".modmap" && !fs::exists(file)) return {};
    return split_response_file(read_file(file), single_quotes_group);
  }

  const fs::path& directory_;
  std::vector<fs::path>& files_read_;
};

void append_words(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace

Invocation Invocation::parse(Dialect dialect, std::string program, const Words& flags,
                             const fs::path& directory) {
  Invocation invocation{dialect, std::move(program)};
  ResponseFileExpander expander(directory, invocation.files_read);
  if (dialect == Dialect::nvcc) {
    expander.add_for_nvcc(flags, invocation.options);
  } else {
    invocation.add(expander.for_host(flags));
  }
  return invocation;
}

Invocation Invocation::of(const CompileCommand& command, Dialect dialect) {
  const auto flags_in = [&](const char* name) {
    return dialect == Dialect::nvcc ? split_nvcc_variable(command.variable(name)) : Words();
  };
  Words flags = flags_in("NVCC_PREPEND_FLAGS");
  flags.insert(flags.end(), command.arguments.begin() + 1, command.arguments.end());
  append_words(flags, flags_in("NVCC_APPEND_FLAGS"));
  return parse(dialect, command.arguments.at(0), flags, command.directory);
}

Words Invocation::arguments(const Words& more) const {
  Words words = {program};
  append_words(words, flags());
  append_words(words, more);
  return words;
}

bool Invocation::has(std::string_view name) const {
  return std::ranges::count(options, name, &Option::name) > 0;
}

bool Invocation::has(Trait trait) const {
  return std::ranges::any_of(options, [&](const Option& option) { return option.is(trait); });
}

std::string Invocation::last_value(std::string_view name) const {
  const auto last = std::ranges::find(options.rbegin(), options.rend(), name, &Option::name);
  return last == options.rend() ? "" : last->value;
}

Words Invocation::values_of(Trait trait) const {
  Words values;
  for (const Option& option : host_options()) {
    if (option.is(trait)) values.push_back(option.value);
  }
  for (const Option& option : options) {
    if (dialect == Dialect::nvcc && option.is(trait))
      append_words(values, list_items(option.value));
  }
  return values;
}

Words Invocation::macros() const {
  Words macros;
  const auto apply = [&](const Option& option, const std::string& macro) {
    if (option.name != "-D" && option.name != "-U") return;
    const auto name_of = [](const std::string& text) { return text.substr(0, text.find('=')); };
    std::erase_if(macros, [&](const std::string& old) { return name_of(old) == name_of(macro); });
    if (option.name == "-D") macros.push_back(macro);
  };
  // nvcc puts the host compiler's own flags before its -D and -U.
  for (const Option& option : host_options()) apply(option, option.value);
  if (dialect == Dialect::host) return macros;
  for (const Option& option : options) {
    if (!option.is(kPreprocessor)) continue;
    for (const std::string& macro : list_items(option.value)) apply(option, macro);
  }
  return macros;
}

std::vector<Option> Invocation::host_options() const {
  if (dialect == Dialect::host) return options;
  Words words;
  for (const Option& option : options) append_words(words, host_words_of(option));
  return parse_options(Dialect::host, words);
}

void Invocation::add(const Words& words) {
  std::ranges::move(parse_options(dialect, words), std::back_inserter(options));
}

void Invocation::add_for_host(const std::string& word) {
  add({dialect == Dialect::nvcc ? for_host_compiler(word) : word});
}

void Invocation::remove(const Choice& chosen) {
  std::erase_if(options, chosen);
}

void Invocation::remove(unsigned any_trait) {
  remove([&](const Option& option) { return option.is(any_trait); });
}

// Word by word, as a flag and its value may stand in two of nvcc's options.
void Invocation::remove_for_host(const Choice& chosen) {
  if (dialect == Dialect::host) return remove(chosen);
  std::vector<bool> stays;
  for (const Option& option : host_options())
    stays.insert(stays.end(), option.words.size(), !chosen(option));
  std::size_t position = 0;
  for (Option& option : std::exchange(options, {})) {
    const Words words = host_words_of(option);
    Words kept;
    for (const std::string& word : words) {
      if (stays[position++]) kept.push_back(word);
    }
    if (kept == words) {
      options.push_back(std::move(option));
    } else {
      for (const std::string& word : kept) add_for_host(word);
    }
  }
}

const Variables& without_nvcc_variables() {
  static const Variables kCleared = {{"NVCC_PREPEND_FLAGS", ""}, {"NVCC_APPEND_FLAGS", ""}};
  return kCleared;
}

bool changes_layouts(const std::string& flag) {
  static const RE2 kMacro(
      R"((_GLIBCXX_(USE_CXX11_ABI|DEBUG)|_(FILE_OFFSET|TIME)_BITS|EIGEN_\w*ALIGN\w*)(=.*)?)",
      RE2::Latin1);
  const Option option = parse_options(Dialect::host, {flag})[0];
  return option.is(kLayout) || (option.name == "-D" && RE2::FullMatch(option.value, kMacro));
}

}  // namespace cuda_doctor
