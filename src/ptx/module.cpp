#include "ptx/module.h"

#include <utility>

#include "ptx/scanner.h"

namespace cuda_doctor::ptx {
namespace {

std::optional<Linkage> linkage_named(std::string_view directive) {
  if (directive == ".visible") return Linkage::visible;
  if (directive == ".extern") return Linkage::external;
  if (directive == ".weak") return Linkage::weak;
  if (directive == ".common") return Linkage::common;
  return std::nullopt;
}

// Bytes outside ASCII are written as three octal digits.
std::string without_quotes(std::string_view quoted) {
  std::string text;
  for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
    if (quoted[at] != '\\') {
      text += quoted[at];
    } else if (const auto byte = integer_of("00" + std::string(quoted.substr(++at, 3)))) {
      text += static_cast<char>(*byte);
      at += 2;
    } else {
      text += quoted[at] == 't' ? '\t' : quoted[at] == 'n' ? '\n' : quoted[at];
    }
  }
  return text;
}

class ModuleReader {
 public:
  ModuleReader(std::string_view text, Parameters parameters)
      : scanner_(text), parameters_(parameters) {}

  Module read() && {
    while (!scanner_.at_end()) {
      if (!read_statement()) module_.is_whole = false;
    }
    return std::move(module_);
  }

 private:
  // Takes at least one token.
  bool read_statement() {
    Linkage linkage = Linkage::internal;
    if (const std::optional<Linkage> named = linkage_named(scanner_.peek())) {
      linkage = *named;
      scanner_.take();
    }
    if (scanner_.at_directive() && space_named(scanner_.peek().substr(1)) != Space::generic) {
      std::size_t index = module_.variables.size();
      const bool understood = read_variables(scanner_, false, module_.variables);
      for (; index < module_.variables.size(); ++index) module_.variables[index].linkage = linkage;
      return understood;
    }
    const std::string_view word = scanner_.take();
    if (word == ".entry" || word == ".func") return read_function(word == ".entry", linkage);
    if (word == ".version") return read_version();
    if (word == ".target") return read_target();
    if (word == ".file") return read_file_name();
    if (word == ".alias") return read_alias();
    if (word == ".address_size") return scanner_.accept_integer().has_value();
    if (word == ".pragma") return skip_strings();
    if (word == ".section") {
      scanner_.take();
      return scanner_.peek() == "{" && scanner_.take_braces();
    }
    return word == ";";
  }

  bool read_version() {
    const std::string_view number = scanner_.at_word() ? scanner_.take() : "";
    const std::size_t dot = number.find('.');
    const auto major = integer_of(number.substr(0, dot));
    const auto minor = integer_of(number.substr(dot + 1));
    if (dot == std::string_view::npos || !major || !minor || number.size() > 5) return false;
    if (!module_.version) module_.version = {static_cast<int>(*major), static_cast<int>(*minor)};
    return true;
  }

  bool read_target() {
    do {
      if (!scanner_.at_word()) return false;
      const std::string_view word = scanner_.take();
      if (module_.target.sm == 0) module_.target = arch_named(word);
    } while (scanner_.accept(","));
    return true;
  }

  bool read_file_name() {
    const std::optional<std::int64_t> number = scanner_.accept_integer();
    if (!number || !scanner_.peek().starts_with('"')) return false;
    std::string name = without_quotes(scanner_.take());
    // clang may give the folder first.
    if (scanner_.peek().starts_with('"')) {
      const std::string second = without_quotes(scanner_.take());
      name = second.starts_with('/') ? second : name + '/' + second;
    }
    module_.files[static_cast<int>(*number)] = std::move(name);
    while (scanner_.accept(",")) scanner_.accept_integer();
    return true;
  }

  bool read_alias() {
    const std::string_view alias = scanner_.take();
    if (!scanner_.accept(",")) return false;
    const auto real = module_.function_indexes.find(scanner_.take());
    if (real == module_.function_indexes.end()) return false;
    const std::size_t index = real->second;
    module_.function_indexes[alias] = index;
    return true;
  }

  bool skip_strings() {
    while (scanner_.peek().starts_with('"') || scanner_.peek() == ",") scanner_.take();
    return scanner_.accept(";");
  }

  bool read_parameters(std::vector<Variable>& parameters) {
    if (parameters_ == Parameters::skipped && scanner_.peek() == "(") {
      scanner_.skip_parentheses();
      return true;
    }
    if (!scanner_.accept("(") || scanner_.accept(")")) return true;
    do {
      if (!read_variables(scanner_, true, parameters)) return false;
    } while (scanner_.accept(","));
    return scanner_.accept(")");
  }

  Dim3 read_dimensions() {
    Dim3 size{scanner_.accept_integer().value_or(1)};
    if (scanner_.accept(",")) size.y = scanner_.accept_integer().value_or(1);
    if (scanner_.accept(",")) size.z = scanner_.accept_integer().value_or(1);
    return size;
  }

  void read_tuning(Function& function) {
    while (scanner_.at_directive() && !linkage_named(scanner_.peek()) &&
           scanner_.peek() != ".entry" && scanner_.peek() != ".func") {
      const std::string_view word = scanner_.take();
      if (word == ".pragma") {
        skip_strings();
        continue;
      }
      const Dim3 numbers = read_dimensions();
      if (word == ".maxntid") function.max_threads = numbers;
      if (word == ".reqntid") function.required_threads = numbers;
      if (word == ".reqnctapercluster") function.cluster = numbers;
      if (word == ".maxnreg") function.max_registers = numbers.x;
      if (word == ".minnctapersm") function.min_blocks = numbers.x;
      if (word == ".noreturn") function.never_returns = true;
    }
  }

  bool read_function(bool is_kernel, Linkage linkage) {
    Function function{.is_kernel = is_kernel, .linkage = linkage};
    if (scanner_.accept(".attribute")) {
      scanner_.skip_parentheses();
      scanner_.accept(")");
    }
    if (!read_parameters(function.results) || !scanner_.at_word()) return false;
    function.name = scanner_.take();
    bool understood = read_parameters(function.parameters);
    read_tuning(function);
    if (scanner_.peek() == "{") {
      function.body = scanner_.take_braces().value_or("");
      understood = understood && !function.body.empty();
    } else {
      understood = scanner_.accept(";") && understood;
    }
    const auto [known, is_new] =
        module_.function_indexes.try_emplace(function.name, module_.functions.size());
    if (is_new) {
      module_.functions.push_back(std::move(function));
    } else if (!function.body.empty()) {
      module_.functions[known->second] = std::move(function);
    }
    return understood;
  }

  Scanner scanner_;
  Parameters parameters_;
  Module module_;
};

}  // namespace

const Function* Module::function_named(std::string_view name) const {
  const auto found = function_indexes.find(name);
  return found == function_indexes.end() ? nullptr : &functions[found->second];
}

Module read_module(std::string_view text, Parameters parameters) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return ModuleReader(text, parameters).read();
}

}  // namespace cuda_doctor::ptx
