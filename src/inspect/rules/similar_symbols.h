#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

struct Definition {
  const Binary* binary;
  const Module* module;
  const Export* symbol;

  std::string name() const { return std::string(symbol->name); }
  std::string place() const { return binary->describe(*module); }
  // Demangled, and with its version.
  std::string spelling() const;
};

bool uses_new_abi(std::string_view symbol);

// The inline namespace of Thrust or CUB in a symbol, such as "THRUST_200500_800_NS"; or nothing.
std::string thrust_namespace(const std::string& symbol);

// Finds the definition that an import was meant for, where the two differ only in the ABI of
// std::string or in Thrust's namespace.
class Twins {
 public:
  explicit Twins(const Inventory& inventory);

  const Definition* of(const Unbound& need) const;

 private:
  std::unordered_multimap<std::string, Definition> by_spelling_;
};

// The definition whose name is closest, in the file itself and in the libraries that it names.
std::optional<Definition> nearest_definition(const Unbound& need);

}  // namespace cuda_doctor::binaries
