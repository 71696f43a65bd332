#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <unordered_map>
#include <unordered_set>

#include "binary/symbol_names.h"
#include "inspect/rules/families.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

struct PlacedSymbol {
  const Binary* binary;
  const Module* module;
  const std::string* symbol;

  std::string place() const { return binary->describe(*module); }
};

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

bool uses_new_abi(const std::string& symbol) {
  return contains(symbol, "St7__cxx11") || contains(symbol, "B5cxx11");
}

std::string spelling_without_abi(const std::string& symbol) {
  std::string text = replace_all(replace_all(demangle(symbol), "__cxx11::", ""), "[abi:cxx11]", "");
  text = replace_all(text, "std::basic_string<char, std::char_traits<char>, std::allocator<char> >",
                     "std::string");
  std::erase(text, ' ');
  return text;
}

template <class Visit>
void for_each_export(const Inventory& inventory, const Visit& visit) {
  for (const Binary& binary : inventory.binaries) {
    for (const Module& module : binary.modules) {
      for (const std::string& symbol : module.exports)
        visit(PlacedSymbol{&binary, &module, &symbol});
    }
  }
}

// The imports of the given files that no file at hand defines.
std::vector<PlacedSymbol> unresolved_imports(const Inventory& inventory) {
  std::vector<PlacedSymbol> imports;
  std::unordered_set<std::string_view> open;
  for (const Binary* binary : given_binaries(inventory)) {
    for (const Module& module : binary->modules) {
      for (const std::string& symbol : module.imports) {
        imports.push_back({binary, &module, &symbol});
        open.insert(symbol);
      }
    }
  }
  for_each_export(inventory, [&](const PlacedSymbol& offer) { open.erase(*offer.symbol); });
  std::erase_if(imports, [&](const PlacedSymbol& each) { return !open.contains(*each.symbol); });
  return imports;
}

// Pairs of an import and the definition that differs from it only in the ABI.
using AbiPairs = std::vector<std::pair<PlacedSymbol, PlacedSymbol>>;

Finding report_abi(const AbiPairs& pairs) {
  const auto& [user, owner] = pairs.front();
  const int user_abi = uses_new_abi(*user.symbol) ? 1 : 0;
  std::vector<std::string> names;
  for (const auto& pair : pairs) {
    names.push_back(
        abbreviate(replace_all(function_name(*pair.first.symbol), "[abi:cxx11]", ""), 100));
  }
  Finding finding{
      Rule::kCxx11AbiMismatch,
      Severity::error,
      list_some(names, 8),
      fmt::format("{} uses {} with the {} std::string ABI, and {} defines it with the {} one: "
                  "\"undefined symbol\"",
                  user.place(), list_some(names), user_abi == 1 ? "new" : "old", owner.place(),
                  user_abi == 1 ? "old" : "new"),
      Location{user.binary->file},
      {{"file", user.place()},
       {"needs", *user.symbol},
       {"library", owner.place()},
       {"defines", *owner.symbol},
       {"symbol_count", pairs.size()}}};
  finding.details = {"needs   " + demangle(*user.symbol), "defined " + demangle(*owner.symbol)};
  finding.fixes = {{fmt::format("Rebuild {} with the ABI of {}", user.place(), owner.place()),
                    false, fmt::format("-D_GLIBCXX_USE_CXX11_ABI={}", 1 - user_abi)}};
  return finding;
}

void judge_string_abi(const Inventory& inventory, const std::vector<PlacedSymbol>& unresolved,
                      Findings& findings) {
  // Demangling is slow, so only definitions with the same leading names are spelt out.
  std::unordered_set<std::string_view> wanted;
  for (const PlacedSymbol& need : unresolved) wanted.insert(leading_names(*need.symbol));
  wanted.erase("");
  if (wanted.empty()) return;
  std::unordered_multimap<std::string, PlacedSymbol> offers;
  for_each_export(inventory, [&](const PlacedSymbol& offer) {
    if (wanted.contains(leading_names(*offer.symbol))) {
      offers.emplace(spelling_without_abi(*offer.symbol), offer);
    }
  });
  std::map<std::pair<std::string, std::string>, AbiPairs> mismatches;
  for (const PlacedSymbol& need : unresolved) {
    if (offers.empty() || leading_names(*need.symbol).empty()) continue;
    const auto [first, last] = offers.equal_range(spelling_without_abi(*need.symbol));
    const auto other = std::find_if(first, last, [&](const auto& offer) {
      return uses_new_abi(*offer.second.symbol) != uses_new_abi(*need.symbol);
    });
    if (other != last)
      mismatches[{need.place(), other->second.place()}].emplace_back(need, other->second);
  }
  for (const auto& [files, pairs] : mismatches) findings.add(report_abi(pairs));
}

void judge_device_link(const std::vector<PlacedSymbol>& unresolved, Findings& findings) {
  const Binary* reported = nullptr;
  for (const PlacedSymbol& need : unresolved) {
    if (!need.symbol->starts_with("__cudaRegisterLinkedBinary_")) continue;
    if (!need.binary->is_linked() || std::exchange(reported, need.binary) == need.binary) continue;
    findings.add({.rule = Rule::kDeviceLinkStepMissing,
                  .severity = Severity::error,
                  .subject = *need.symbol,
                  .message = need.place() +
                             " holds relocatable device code that was never device-linked, "
                             "so loading it fails with \"undefined symbol\"",
                  .location = Location{need.binary->file},
                  .fixes = {{"Link with nvcc, add the object that `nvcc -dlink` makes, or set "
                             "CUDA_RESOLVE_DEVICE_SYMBOLS in CMake"}}});
  }
}

}  // namespace

void judge_symbols(const Inventory& inventory, Findings& findings) {
  const std::vector<PlacedSymbol> unresolved = unresolved_imports(inventory);
  judge_string_abi(inventory, unresolved, findings);
  judge_device_link(unresolved, findings);
}

}  // namespace cuda_doctor::binaries
