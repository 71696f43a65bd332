#include "toolchain/options.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "toolchain/shell_words.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

const OptionSpec* spec_named(Dialect dialect, std::string_view name) {
  const std::span<const OptionSpec> table = option_table(dialect);
  const auto spec = std::ranges::find_if(
      table, [&](const OptionSpec& each) { return each.name == name || each.long_name == name; });
  return spec == table.end() ? nullptr : &*spec;
}

// The longest name that `word` begins with, of those that may run on.
const OptionSpec* spec_beginning(Dialect dialect, const std::string& word) {
  const OptionSpec* best = nullptr;
  for (const OptionSpec& spec : option_table(dialect)) {
    if (spec.takes < Takes::glued_value || !word.starts_with(spec.name)) continue;
    // `-mavx2` and `-trigraphs` are the host compiler's, not nvcc's `-m` or `-t` with a value.
    const bool wants_number = dialect == Dialect::nvcc && contains("mtO", spec.name.substr(1));
    if (wants_number && word.find_first_not_of("0123456789", 2) != std::string::npos) continue;
    if (best == nullptr || spec.name.size() > best->name.size()) best = &spec;
  }
  return best;
}

class OptionReader {
 public:
  OptionReader(Dialect dialect, const Words& words) : dialect_(dialect), words_(words) {}

  bool done() const { return next_ == words_.size(); }

  Option take() {
    Option option;
    const std::string word = take_word(option);
    if (word.size() < 2 || word[0] != '-') {
      if (option.words.size() > 1) option.name = option.words[0];
      option.value = word;
      return option;
    }
    const std::size_t equals = word.find('=');
    const OptionSpec* spec = spec_named(dialect_, word.substr(0, equals));
    if (spec != nullptr && equals != std::string::npos) {
      option.value = word.substr(equals + 1);
    } else if (spec != nullptr) {
      if (value_follows(*spec)) option.value = take_word(option);
    } else if (spec = spec_beginning(dialect_, word); spec != nullptr) {
      option.value = word.substr(spec->name.size());
    }
    option.name = spec != nullptr ? spec->name : word;
    option.traits = spec != nullptr ? spec->traits : dialect_ == Dialect::nvcc ? kForHost : 0U;
    return option;
  }

 private:
  // `-Xclang -include -Xclang a.h` is read as the `-include a.h` that it passes on.
  std::string take_word(Option& option) {
    const std::string& word = option.words.emplace_back(words_[next_++]);
    const bool passes_on =
        dialect_ == Dialect::host &&
        (word == "-Xclang" || word == "-Xpreprocessor" || word.starts_with("-Xarch_"));
    return passes_on && !done() ? option.words.emplace_back(words_[next_++]) : word;
  }

  bool value_follows(const OptionSpec& spec) const {
    if (done() || (spec.takes != Takes::value && spec.takes != Takes::glued_value)) return false;
    // With unknown options forwarded, a lone -Werror is the host compiler's.
    return spec.name != "-Werror" || !words_[next_].starts_with('-');
  }

  Dialect dialect_;
  const Words& words_;
  std::size_t next_ = 0;
};

// With `for_shell`, quotes and backslashes stay for the shell that nvcc starts its steps with.
Words split_at_commas(const std::string& value, bool for_shell) {
  Words items(1);
  bool quoted = false;
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (value[at] == '\\' && at + 1 < value.size()) {
      if (for_shell && value[at + 1] != ',') items.back() += '\\';
      items.back() += value[++at];
    } else if (value[at] == ',' && !quoted) {
      items.emplace_back();
    } else {
      if (value[at] == '"') quoted = !quoted;
      if (value[at] != '"' || for_shell) items.back() += value[at];
    }
  }
  std::erase(items, "");
  return items;
}

}  // namespace

std::vector<Option> parse_options(Dialect dialect, const Words& words) {
  std::vector<Option> options;
  for (OptionReader reader(dialect, words); !reader.done();) options.push_back(reader.take());
  return options;
}

Words words_of(const std::vector<Option>& options) {
  Words words;
  for (const Option& option : options)
    words.insert(words.end(), option.words.begin(), option.words.end());
  return words;
}

Words list_items(const std::string& value) {
  return split_at_commas(value, false);
}

Words host_words_of(const Option& option) {
  if (option.name != "-Xcompiler") return option.is(kForHost) ? option.words : Words();
  return split_response_file(fmt::format("{}", fmt::join(split_at_commas(option.value, true), " ")),
                             true);
}

std::string for_host_compiler(const std::string& word) {
  return "-Xcompiler=" + replace_all(shell_join({word}), ",", "\\,");
}

}  // namespace cuda_doctor
