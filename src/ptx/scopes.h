#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptx/body.h"

namespace cuda_doctor::ptx {

// What the names in a body stand for, while it is read.
class Scopes {
 public:
  void open() { starts_.push_back(declared_.size()); }
  void close();

  // `numbered` is the 5 of `%r<5>`, or kNone for a single name.
  void declare(std::string_view name, Operand::Kind kind, int index, int numbered = kNone);

  // A symbol if it has not been declared.
  Operand resolve(std::string_view name) const;

 private:
  struct Meaning {
    Operand::Kind kind;
    int index;
    int numbered;
    std::size_t order;
  };

  const Meaning* find(std::string_view name, int number) const;

  std::unordered_map<std::string_view, std::vector<Meaning>> meanings_;
  std::vector<std::vector<Meaning>*> declared_;
  std::vector<std::size_t> starts_;
};

}  // namespace cuda_doctor::ptx
