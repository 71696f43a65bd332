#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ptx/body.h"

namespace cuda_doctor::lockstep {

using ptx::kNone;

enum class Code : std::uint8_t {
  // Integer arithmetic, which is worked out where its inputs are known.
  add,
  subtract,
  multiply,
  multiply_high,
  multiply_wide,
  divide,
  remainder,
  minimum,
  maximum,
  absolute,
  negate,
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  shift_left,
  shift_right,
  count_ones,
  leading_zeros,
  reverse_bits,
  find_bit,
  extract_bits,
  permute_bytes,
  convert,
  pack,
  equal,
  unequal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,

  copy,
  select,
  unpack,
  pure,     // some function of the inputs alone
  foreign,  // anything, in each thread
  write,    // the same, and it writes memory that others see
  load,
  store,  // the first input is the address
  active_mask,
  call,
  nothing,

  jump,
  branch,
  exit,
  trap,

  // The first input is the barrier's number or the mask of lanes, and the last any data.
  barrier,
  barrier_arrive,
  barrier_count,
  barrier_all,
  barrier_any,
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  shuffle_index,
  vote_all,
  vote_any,
  ballot,
  other_warp,
};

constexpr bool is_arithmetic(Code code) {
  return code <= Code::greater_or_equal;
}
constexpr bool is_barrier(Code code) {
  return code >= Code::barrier && code <= Code::barrier_any;
}
constexpr bool is_shuffle(Code code) {
  return code >= Code::shuffle_up && code <= Code::shuffle_index;
}
constexpr bool is_warp_operation(Code code) {
  return code >= Code::shuffle_up;
}

struct Input {
  enum class Kind : std::uint8_t {
    reg,
    number,
    frame,  // the address of the variable `index`, which is local or a parameter
    shared_address,
    // `index` is 0, 1 or 2 for x, y or z.
    thread_index,
    block_size,
    block_index,
    grid_size,
    lane,
    lanes_below,
    lanes_up_to,
    lanes_above,
    lanes_from,
    own_lane,
    uniform,  // unknown, and one for the block
    varying,
  };

  Kind kind = Kind::varying;
  bool is_negated = false;
  int index = kNone;
  std::int64_t value = 0;  // the number, or an offset
};

struct Routine;

// An instruction, reduced to what matters for who meets whom.
struct Operation {
  Code code = Code::foreign;
  std::uint8_t bits = 0;         // of the inputs; for memory, of one element
  std::uint8_t result_bits = 0;  // of a conversion
  bool is_signed = false;
  bool is_result_signed = false;
  bool is_volatile = false;
  bool is_aligned = false;  // a barrier that a warp's lanes must reach by one instruction
  bool has_count = false;   // a barrier whose second input is a number of threads
  bool has_data = false;    // a barrier or warp operation whose last input is data
  bool has_result = false;  // a call whose last input is the variable for its result
  bool is_users = false;    // it, or a call that it was inlined for, is in the user's files
  ptx::Space space = ptx::Space::generic;
  int place = kNone;
  std::string_view opcode;
  std::vector<int> outputs;  // registers; kNone for one that is thrown away
  std::vector<Input> inputs;
  Routine* callee = nullptr;  // none for a call through a pointer
};

}  // namespace cuda_doctor::lockstep
