#include "inspect/rules/similar_symbols.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "cuda/known_libraries.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

// The leading names of a mangled symbol, "4core11raise_error", which both ABIs spell alike. Empty
// for C symbols and for the standard library, which has both forms.
std::string_view leading_names(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return {};
  symbol.remove_prefix(std::min(symbol.find_first_not_of("NKVRO", 2), symbol.size()));
  std::size_t end = 0;
  while (end < symbol.size() && std::isdigit(static_cast<unsigned char>(symbol[end])) != 0) {
    std::size_t length = 0;
    for (; end < symbol.size() && std::isdigit(static_cast<unsigned char>(symbol[end])) != 0;
         ++end) {
      length = std::min(length * 10 + symbol[end] - '0', symbol.size());
    }
    end += length;
  }
  return symbol.substr(0, end);
}

// Demangling is slow, so only symbols with the same key are spelt out.
std::string_view twin_key(std::string_view symbol) {
  const std::string_view names = leading_names(symbol);
  for (const std::string_view library : {"6thrust", "3cub"}) {
    if (names.starts_with(library)) return library;
  }
  return names;
}

const RE2& thrust_namespace_pattern() {
  static const RE2 kPattern(R"(((?:THRUST|CUB)_\w+_NS)::)");
  return kPattern;
}

std::string neutral_spelling(const std::string& symbol) {
  std::string text = replace_all(replace_all(demangle(symbol), "__cxx11::", ""), "[abi:cxx11]", "");
  text = replace_all(text, "std::basic_string<char, std::char_traits<char>, std::allocator<char> >",
                     "std::string");
  RE2::GlobalReplace(&text, thrust_namespace_pattern(), "");
  std::erase(text, ' ');
  return text;
}

std::size_t common_start(std::string_view a, std::string_view b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

// 0 for names that are not alike. The same function with other parameters or another version comes
// first, and then a name that starts in the same way.
std::size_t likeness(std::string_view wanted, std::string_view offered) {
  constexpr std::size_t kSameFunction = 1 << 20;
  const std::string_view name = leading_names(wanted).empty() ? wanted : leading_names(wanted);
  const std::string_view other = leading_names(offered).empty() ? offered : leading_names(offered);
  if (name == other)
    return kSameFunction + common_start(wanted, offered) + (wanted == offered ? 1 : 0);
  // Of a mangled name, what follows its first length.
  const auto bare = [](std::string_view text) {
    return text.substr(std::min(text.find_first_not_of("0123456789"), text.size()));
  };
  if (bare(name) == bare(other)) return kSameFunction;
  const std::size_t shared = common_start(bare(name), bare(other));
  return shared >= 4 && 3 * shared >= 2 * bare(name).size() ? shared : 0;
}

}  // namespace

std::string Definition::spelling() const {
  const std::vector<std::string>& versions = module->version_names;
  const bool versioned = symbol->version < versions.size() && !versions[symbol->version].empty();
  return demangle(name()) + (versioned ? ", version " + versions[symbol->version] : "");
}

bool uses_new_abi(std::string_view symbol) {
  return contains(symbol, "St7__cxx11") || contains(symbol, "B5cxx11");
}

std::string thrust_namespace(const std::string& symbol) {
  std::string name;
  if (contains(symbol, "_NS"))
    RE2::PartialMatch(demangle(symbol), thrust_namespace_pattern(), &name);
  return name;
}

Twins::Twins(const Inventory& inventory) {
  std::unordered_set<std::string_view> wanted;
  for (const Unbound& need : inventory.unbound) wanted.insert(twin_key(need.import->name));
  wanted.erase("");
  if (wanted.empty()) return;
  for (const Binary& binary : inventory.binaries) {
    for (const Module& module : binary.modules) {
      for (const Export& offer : module.exports) {
        if (!wanted.contains(twin_key(offer.name))) continue;
        by_spelling_.emplace(neutral_spelling(std::string(offer.name)),
                             Definition{&binary, &module, &offer});
      }
    }
  }
}

const Definition* Twins::of(const Unbound& need) const {
  const std::string& name = need.import->name;
  if (by_spelling_.empty() || twin_key(name).empty() || need.supplier != nullptr) return nullptr;
  const auto [first, last] = by_spelling_.equal_range(neutral_spelling(name));
  const auto twin = std::find_if(first, last, [&](const auto& offer) {
    const std::string other = offer.second.name();
    return uses_new_abi(other) != uses_new_abi(name) ||
           thrust_namespace(other) != thrust_namespace(name);
  });
  return twin == last ? nullptr : &twin->second;
}

std::optional<Definition> nearest_definition(const Unbound& need) {
  const std::string& wanted = need.import->name;
  const bool is_torchs = is_torch_symbol(wanted);
  std::vector<const Binary*> files = {need.binary};
  for (const Dependency* each : need.load->dependencies) {
    const bool close = each->needed_by == need.binary || each == need.library ||
                       (is_torchs && is_torch_library(each->name));
    if (close && each->found) files.push_back(each->found);
  }
  std::optional<Definition> nearest;
  std::size_t best = 0;
  std::unordered_set<const Binary*> seen;
  for (const Binary* file : files) {
    if (!seen.insert(file).second || (file == need.binary && need.import->copied)) continue;
    for (const Export& offer : file->module().exports) {
      const std::size_t score = likeness(wanted, offer.name);
      // Of numbered names, the last is the newest.
      if (score < best || score == 0 ||
          (score == best && nearest && offer.name < nearest->symbol->name))
        continue;
      best = score;
      nearest = {file, &file->module(), &offer};
    }
  }
  return nearest;
}

}  // namespace cuda_doctor::binaries
