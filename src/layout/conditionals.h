#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "finding/finding.h"

// Looks in the sources for the directive behind a difference that has been measured already.

namespace cuda_doctor {

using SourceTexts = std::map<std::string, std::string>;  // by path

struct Directive {
  Location location;
  std::string text;     // "#ifdef __CUDA_ARCH__"
  std::string through;  // the name in the definition to which it gives a meaning, if it is so
};

struct DefinitionSite {
  Location location;
  std::set<std::string> members;
  bool is_closure = false;
  bool is_function = false;  // then any conditional in its body counts, and no name that it uses
  bool with_names = false;   // of a function: the names count after all
  bool is_line = false;      // only that line, and the conditionals around it
};

// Gives the conditional on one of `macros`, or on a macro that depends on them, that changes a
// definition: by standing in or around it, or by defining a name that it uses.
using ConditionalFinder = std::function<std::optional<Directive>(const DefinitionSite&)>;
ConditionalFinder conditional_finder(SourceTexts sources, const std::set<std::string>& macros);

// A `#pragma pack` that is still in force at the end of the file.
std::optional<Directive> find_open_pack_pragma(const std::string& path, const std::string& text);

struct MacroUse {
  std::set<std::string> tested;
  std::set<std::string> defined;
};

void add_macro_use(const std::string& text, MacroUse& use);

}  // namespace cuda_doctor
