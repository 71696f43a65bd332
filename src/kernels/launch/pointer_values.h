#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <utility>

#include "ptx/body.h"

// What pointer_use.cpp knows of a register or of a thread's own memory.
namespace cuda_doctor::pointers {

struct Value {
  enum class Kind : std::uint8_t {
    unknown,
    number,
    settled,   // by constants alone, but not worked out
    host,      // points into the host memory with the index `object`
    piece,     // of such a pointer, from its byte `number` on
    local,     // points at byte `number` of the variable `object`
    anywhere,  // points somewhere into that variable
  };

  Kind kind = Kind::unknown;
  std::int64_t number = 0;
  int object = 0;

  static Value of(std::int64_t number) { return {Kind::number, number}; }
  bool is(Kind other) const { return kind == other; }
  bool operator==(const Value&) const = default;
};

// The result of an instruction that only computes.
Value compute(const ptx::Instruction& instruction, std::span<const Value> inputs);

// What is missing is unknown.
struct State {
  std::map<int, Value> registers;
  // By variable and offset. A number or a host pointer takes a cell for each byte, the rest one for
  // all.
  std::map<std::pair<int, std::int64_t>, Value> cells;

  Value load(const Value& address, int size) const;
  void store(const Value& address, int size, const Value& value);
  void forget(int object);
  void copy(int from, int to);

  // Keeps what both know. Returns whether this changed.
  bool meet(const State& other);
};

}  // namespace cuda_doctor::pointers
