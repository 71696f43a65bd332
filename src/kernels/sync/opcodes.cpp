#include "kernels/sync/opcodes.h"

#include <algorithm>
#include <unordered_map>

#include "util/text.h"

namespace cuda_doctor::lockstep {
namespace {

using CodeTable = std::unordered_map<std::string_view, Code>;

const CodeTable& codes_by_name() {
  static const CodeTable table = [] {
    CodeTable codes{{"add", Code::add},
                    {"sub", Code::subtract},
                    {"mul", Code::multiply},
                    {"mad", Code::multiply},
                    {"div", Code::divide},
                    {"rem", Code::remainder},
                    {"min", Code::minimum},
                    {"max", Code::maximum},
                    {"abs", Code::absolute},
                    {"neg", Code::negate},
                    {"and", Code::bit_and},
                    {"or", Code::bit_or},
                    {"xor", Code::bit_xor},
                    {"not", Code::bit_not},
                    {"shl", Code::shift_left},
                    {"shr", Code::shift_right},
                    {"popc", Code::count_ones},
                    {"clz", Code::leading_zeros},
                    {"brev", Code::reverse_bits},
                    {"bfind", Code::find_bit},
                    {"bfe", Code::extract_bits},
                    {"prmt", Code::permute_bytes},
                    {"cvt", Code::convert},
                    {"setp", Code::equal},
                    {"mul24", Code::multiply},
                    {"mad24", Code::multiply},
                    {"mov", Code::copy},
                    {"cvta", Code::copy},
                    {"selp", Code::select},
                    {"ld", Code::load},
                    {"ldu", Code::load},
                    {"st", Code::store},
                    {"activemask", Code::active_mask},
                    {"call", Code::call},
                    {"bra", Code::jump},
                    {"ret", Code::nothing},
                    {"exit", Code::exit},
                    {"trap", Code::trap},
                    {"bar", Code::barrier},
                    {"barrier", Code::barrier},
                    {"shfl", Code::shuffle_index},
                    {"vote", Code::other_warp},
                    {"match", Code::other_warp},
                    {"redux", Code::other_warp},
                    {"elect", Code::other_warp}};
    const auto add_all = [&](Code code, std::string_view names) {
      for (std::size_t end = 0; (end = names.find(' ')) != std::string_view::npos;) {
        codes.emplace(names.substr(0, end), code);
        names.remove_prefix(end + 1);
      }
    };
    add_all(Code::pure,
            "sad fns bfi szext bmsk dp4a dp2a testp copysign fma rcp sqrt rsqrt sin cos lg2 ex2 "
            "tanh set slct cnot lop3 shf isspacep istypep mapa getctarank createpolicy vadd vadd2 "
            "vadd4 vsub vsub2 vsub4 vabsdiff vabsdiff2 vabsdiff4 vmin vmin2 vmin4 vmax vmax2 vmax4 "
            "vshl vshr vmad vset vset2 vset4 vavrg2 vavrg4 txq suq ");
    add_all(Code::foreign,
            "addc subc madc tex tld4 suld mma wmma wgmma ldmatrix movmatrix tcgen05 alloca "
            "stacksave clusterlaunchcontrol ");
    add_all(Code::write, "atom red sust sured cp stmatrix mbarrier multimem tensormap ");
    add_all(Code::nothing,
            "membar fence prefetch prefetchu applypriority discard nanosleep pmevent brkpt "
            "setmaxnreg griddepcontrol stackrestore ");
    return codes;
  }();
  return table;
}

const CodeTable kComparisons{{"eq", Code::equal},
                             {"ne", Code::unequal},
                             {"lt", Code::less},
                             {"lo", Code::less},
                             {"le", Code::less_or_equal},
                             {"ls", Code::less_or_equal},
                             {"gt", Code::greater},
                             {"hi", Code::greater},
                             {"ge", Code::greater_or_equal},
                             {"hs", Code::greater_or_equal}};
const CodeTable kProducts{
    {"lo", Code::multiply}, {"hi", Code::multiply_high}, {"wide", Code::multiply_wide}};
const CodeTable kShuffles{
    {"up", Code::shuffle_up}, {"down", Code::shuffle_down}, {"bfly", Code::shuffle_xor}};
const CodeTable kVotes{{"all", Code::vote_all}, {"any", Code::vote_any}, {"ballot", Code::ballot}};
const CodeTable kBarriers{{"arrive", Code::barrier_arrive},
                          {"popc", Code::barrier_count},
                          {"and", Code::barrier_all},
                          {"or", Code::barrier_any},
                          {"warp", Code::other_warp}};

using Words = std::vector<std::string_view>;

bool has_word(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

// Takes the word that chooses from `table` out of `words`.
Code chosen(const CodeTable& table, Words& words, Code otherwise) {
  const auto word = std::ranges::find_if(words, [&](auto each) { return table.contains(each); });
  if (word == words.end()) return otherwise;
  const Code code = table.at(*word);
  words.erase(word);
  return code;
}

// Takes the types out of `words`. Returns whether all are integers.
bool take_types(Words& words, Operation& operation) {
  bool are_integers = true;
  std::erase_if(words, [&](std::string_view word) {
    const int bits = ptx::bits_of_type(word);
    if (bits == 0) return false;
    are_integers = are_integers && !contains(word, "f") && bits <= 64;
    operation.result_bits = std::exchange(operation.bits, bits);
    operation.is_result_signed = std::exchange(operation.is_signed, word[0] == 's');
    return true;
  });
  return are_integers && operation.bits != 0;
}

void refine_arithmetic(std::string_view name, Words& words, bool are_integers,
                       Operation& operation) {
  Code& code = operation.code;
  if (code == Code::equal) code = chosen(kComparisons, words, Code::pure);
  if (code == Code::multiply) code = chosen(kProducts, words, Code::pure);
  // Of a 24-bit product, the inputs are 24 bits wide and the result 32.
  if (name.ends_with("24") && code != Code::multiply) code = Code::pure;
  if (code != Code::convert) operation.result_bits = operation.bits;
  if (name.ends_with("24")) operation.bits = 24;
  if (!are_integers || !words.empty() || operation.result_bits == 0) code = Code::pure;
}

void refine_memory(const Words& words, Operation& operation) {
  for (const std::string_view word : words) {
    if (operation.space == ptx::Space::generic) operation.space = ptx::space_named(word);
    if (word == "volatile" || word == "acquire" || word == "relaxed") operation.is_volatile = true;
  }
  if (operation.bits < 8 || has_word(words, "async")) {
    operation.code = operation.code == Code::load ? Code::foreign : Code::write;
  }
}

}  // namespace

std::optional<Operation> operation_named(const ptx::Instruction& instruction) {
  const std::string_view name = instruction.name();
  const auto known = codes_by_name().find(name);
  if (known == codes_by_name().end()) return std::nullopt;
  Operation operation{.code = known->second, .opcode = instruction.opcode};
  Words words = instruction.modifiers();
  const bool are_integers = take_types(words, operation);
  Code& code = operation.code;
  if (is_arithmetic(code)) {
    refine_arithmetic(name, words, are_integers, operation);
  } else if (code == Code::load || code == Code::store) {
    refine_memory(words, operation);
  } else if (code == Code::barrier) {
    operation.is_aligned = name == "bar" || has_word(words, "aligned");
    code = has_word(words, "cluster") ? Code::nothing : chosen(kBarriers, words, code);
  } else if (is_warp_operation(code)) {
    if (name == "shfl") code = chosen(kShuffles, words, code);
    if (name == "vote") code = chosen(kVotes, words, code);
    if (!has_word(words, "sync")) code = Code::foreign;
  } else if (name == "wmma" && has_word(words, "store")) {
    code = Code::write;
  }
  return operation;
}

std::string_view source_name(const Operation& operation) {
  switch (operation.code) {
    case Code::barrier:
      return operation.has_count ? "bar.sync" : "__syncthreads";
    case Code::barrier_arrive:
      return "bar.arrive";
    case Code::barrier_count:
      return "__syncthreads_count";
    case Code::barrier_all:
      return "__syncthreads_and";
    case Code::barrier_any:
      return "__syncthreads_or";
    case Code::shuffle_up:
      return "__shfl_up_sync";
    case Code::shuffle_down:
      return "__shfl_down_sync";
    case Code::shuffle_xor:
      return "__shfl_xor_sync";
    case Code::shuffle_index:
      return "__shfl_sync";
    case Code::vote_all:
      return "__all_sync";
    case Code::vote_any:
      return "__any_sync";
    case Code::ballot:
      return "__ballot_sync";
    default:
      return operation.opcode == "bar.warp.sync" ? "__syncwarp" : operation.opcode;
  }
}

}  // namespace cuda_doctor::lockstep
