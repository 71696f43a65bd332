#include "kernels/sync/arithmetic.h"

#include <array>

namespace cuda_doctor::lockstep {
namespace {

using Bits = std::uint64_t;

constexpr Bits widened(Bits value, int bits, bool is_signed) {
  const int spare = 64 - bits;
  return is_signed ? static_cast<Bits>(static_cast<std::int64_t>(value << spare) >> spare)
                   : value << spare >> spare;
}

Bits reversed_bits(Bits value, int bits) {
  Bits result = 0;
  for (int bit = 0; bit < bits; ++bit) result = result << 1 | (value >> bit & 1);
  return result;
}

Bits permuted_bytes(Bits bytes, Bits selectors) {
  Bits result = 0;
  for (int at = 0; at < 4; ++at, selectors >>= 4) {
    const Bits byte = bytes >> 8 * (selectors & 7) & 0xFF;
    result |= ((selectors & 8) == 0 ? byte : (byte >> 7) * 0xFF) << 8 * at;
  }
  return result;
}

Bits high_half(Bits a, Bits b, int bits, bool is_signed) {
  if (bits < 64) return a * b >> bits;
  const auto high = static_cast<Bits>(static_cast<unsigned __int128>(a) * b >> 64);
  return is_signed ? high - (a >> 63) * b - (b >> 63) * a : high;
}

// Calls `apply` with the operation as a function of inputs that have been widened to its type, so
// that the choice is made once for all threads.
template <class Apply>
Value with_function(const Operation& operation, const Apply& apply) {
  const int bits = operation.bits;
  const bool is_signed = operation.is_signed;
  const Bits bias = is_signed ? 1ULL << 63 : 0;  // makes signed numbers compare as unsigned ones
  const auto quotient = [=](Bits a, Bits b) {
    if (b == 0 || (is_signed && b == ~Bits{0})) return 0 - a;
    return is_signed
               ? static_cast<Bits>(static_cast<std::int64_t>(a) / static_cast<std::int64_t>(b))
               : a / b;
  };
  const auto binary = [&](const auto& function) {
    return apply([=](Bits a, Bits b, Bits) -> Bits { return function(a, b); });
  };
  const auto rare = [=, code = operation.code](Bits a, Bits b, Bits c) -> Bits {
    const Bits plain = widened(a, bits, false);
    const bool is_negative = (a & bias) != 0;
    switch (code) {
      case Code::multiply_high:
        return high_half(a, b, bits, is_signed) + c;
      case Code::minimum:
        return (a ^ bias) < (b ^ bias) ? a : b;
      case Code::maximum:
        return (a ^ bias) > (b ^ bias) ? a : b;
      case Code::absolute:
        return is_negative ? 0 - a : a;
      case Code::negate:
        return 0 - a;
      case Code::count_ones:
        return std::popcount(plain);
      case Code::leading_zeros:
        return std::countl_zero(plain) - (64 - bits);
      case Code::reverse_bits:
        return reversed_bits(a, bits);
      case Code::find_bit:
        return static_cast<Bits>(63 - std::countl_zero(is_negative ? ~a : a));
      case Code::permute_bytes:
        return permuted_bytes(b << 32 | a, c);
      default: {
        const int length = static_cast<int>(std::min<Bits>(c & 0xFF, 64));
        const Bits rest = widened(a >> std::min<Bits>(b & 0xFF, 63),
                                  64 - static_cast<int>(std::min<Bits>(b & 0xFF, 63)), is_signed);
        return length == 0 ? 0 : widened(rest, length, is_signed);
      }
    }
  };
  switch (operation.code) {
    case Code::add:
      return binary(std::plus());
    case Code::subtract:
      return binary(std::minus());
    case Code::multiply:
    case Code::multiply_wide:
      return apply([](Bits a, Bits b, Bits c) { return a * b + c; });
    case Code::divide:
      return binary(quotient);
    case Code::remainder:
      return binary([=](Bits a, Bits b) { return a - quotient(a, b) * b; });
    case Code::bit_and:
      return binary(std::bit_and());
    case Code::bit_or:
      return binary(std::bit_or());
    case Code::bit_xor:
      return binary(std::bit_xor());
    case Code::bit_not:
      return binary([](Bits a, Bits) { return ~a; });
    case Code::convert:
      return binary([](Bits a, Bits) { return a; });
    case Code::shift_left:
      return binary([](Bits a, Bits b) { return b < 64 ? a << b : 0; });
    case Code::shift_right:
      return binary([=](Bits a, Bits b) {
        if (b >= 64) return (a & bias) != 0 ? ~Bits{0} : 0;
        return widened(a >> b, 64 - static_cast<int>(b), is_signed);
      });
    case Code::equal:
      return binary(std::equal_to());
    case Code::unequal:
      return binary(std::not_equal_to());
    case Code::less:
      return binary([=](Bits a, Bits b) { return (a ^ bias) < (b ^ bias); });
    case Code::less_or_equal:
      return binary([=](Bits a, Bits b) { return (a ^ bias) <= (b ^ bias); });
    case Code::greater:
      return binary([=](Bits a, Bits b) { return (a ^ bias) > (b ^ bias); });
    case Code::greater_or_equal:
      return binary([=](Bits a, Bits b) { return (a ^ bias) >= (b ^ bias); });
    default:
      return apply(rare);
  }
}

Value packed(const Operation& operation, std::span<const Value* const> parts, int thread_count) {
  const bool varies = std::ranges::any_of(parts, [](const Value* part) { return !!part->each; });
  std::vector<Bits> each(varies ? thread_count : 1);
  for (int thread = 0; thread < std::ssize(each); ++thread) {
    for (std::size_t at = 0; at < parts.size(); ++at) {
      each[thread] |= widened(parts[at]->at(thread), operation.bits, false) << at * operation.bits;
    }
  }
  return Value::of(std::move(each));
}

bool is_zero_in(const Value& value, const ThreadSet& threads) {
  return value.is_known() && !value.where_set(threads).any();
}

// Where a factor or a mask is 0, the other input does not reach the result.
BadReads without_masked(const BadReads& bad, const Value& mask) {
  if (!bad || !mask.is_known()) return bad;
  std::vector<BadRead> reads = *bad;
  for (int thread = 0; thread < std::ssize(reads); ++thread) {
    if (mask.at(thread) == 0) reads[thread] = {};
  }
  return std::make_shared<const std::vector<BadRead>>(std::move(reads));
}

Value unknown_result(const Operation& operation, std::span<const Value* const> inputs,
                     const ThreadSet& threads) {
  const Code code = operation.code;
  const bool masks = code == Code::bit_and || (code == Code::multiply && inputs.size() == 2);
  if (masks && (is_zero_in(*inputs[0], threads) || is_zero_in(*inputs[1], threads))) {
    return Value::of(0);
  }
  Value result = Value::unknown({});
  for (const Value* input : inputs) result.depend_on(*input, threads);
  if (masks)
    result.bad_reads = without_masked(without_masked(result.bad_reads, *inputs[0]), *inputs[1]);
  if (operation.result_bits < 64 || code >= Code::equal) result.bits = 0;
  return result;
}

}  // namespace

Value calculate(const Operation& operation, std::span<const Value* const> inputs,
                const ThreadSet& threads, int thread_count) {
  const Code code = operation.code;
  if (!std::ranges::all_of(inputs, &Value::is_known)) {
    return unknown_result(operation, inputs, threads);
  }
  if (code == Code::pack) return packed(operation, inputs, thread_count);
  static const Value kZero = Value::of(0);
  const Value& a = *inputs[0];
  const Value& b = inputs.size() > 1 ? *inputs[1] : kZero;
  const Value& c = inputs.size() > 2 ? *inputs[2] : kZero;
  if (code == Code::divide || code == Code::remainder) {
    if (b.where_set(threads) != threads) return Value::unknown({Spread::thread, kData});
  }
  const int bits = operation.bits;
  const bool is_signed = operation.is_signed;
  const bool shifts = code == Code::shift_left || code == Code::shift_right;
  const int b_bits = shifts ? 32 : bits;
  const int result_bits =
      std::min(64, operation.result_bits * (code == Code::multiply_wide ? 2 : 1));
  // A narrow signed result fills the wider register that it is put in.
  const bool keeps_sign = code == Code::convert && operation.is_result_signed;
  return with_function(operation, [&](const auto& function) {
    const auto in_thread = [&](int thread) {
      return widened(function(widened(a.at(thread), bits, is_signed),
                              widened(b.at(thread), b_bits, is_signed && !shifts), c.at(thread)),
                     result_bits, keeps_sign);
    };
    if (!a.each && !b.each && !c.each) return Value::of(in_thread(0));
    std::vector<Bits> each(thread_count);
    for (int thread = 0; thread < thread_count; ++thread) each[thread] = in_thread(thread);
    return Value::of(std::move(each));
  });
}

Value field_of(const Value& value, int from, int bits, bool is_signed) {
  if (from == 0 && bits >= 64) return value;
  if (value.is_constant()) return Value::of(widened(value.bits >> from, bits, is_signed));
  if (!value.is_known()) {
    Value field = Value::unknown(value.doubt);
    field.points_to_shared = value.points_to_shared;
    field.bad_reads = value.bad_reads;
    return field;
  }
  std::vector<Bits> each = *value.each;
  for (Bits& one : each) one = widened(one >> from, bits, is_signed);
  return Value::of(std::move(each));
}

}  // namespace cuda_doctor::lockstep
