#include "layout/measurement.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "layout/tokens.h"
#include "ptx/body.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// Valid C++11 without macros, as it may follow preprocessed text. The suppressed errors are those
// of access control, which must not be lifted in a way that changes layouts.
constexpr std::string_view kMeasuringPrelude = R"(
#pragma nv_diag_suppress 265,266,269,410
namespace __cuda_doctor {
template <class T> struct target { typedef T type; };
template <class T> struct target<T*> : target<T> {};
template <class T> struct target<T&> : target<T> {};
template <class T> struct target<T&&> : target<T> {};
template <class T> struct target<const T> : target<T> {};
template <class T> struct target<volatile T> : target<T> {};
template <class T> struct target<const volatile T> : target<T> {};
template <class T> struct target<T* __restrict__> : target<T> {};
template <class T> struct target<T[]> : target<T> {};
template <class T> struct target<const T[]> : target<T> {};
template <class T, unsigned long N> struct target<T[N]> : target<T> {};
template <class T, unsigned long N> struct target<const T[N]> : target<T> {};
template <class T, unsigned long N> struct target<volatile T[N]> : target<T> {};
template <class T> struct whole { T value; };
template <class T> struct after_byte { char byte; T value; };
}
)";

// A bit-field has no address. It is read from buffers in which each bit holds one binary digit of
// its own position, and the compiler folds those reads.
constexpr int kWindowBytes = 1024;
constexpr int kPositionDigits = 13;

std::string position_patterns() {
  std::string source;
  for (int digit = 0; digit < kPositionDigits; ++digit) {
    source += fmt::format(
        "static const unsigned char __attribute__((device, aligned(64))) "
        "__cuda_doctor_digit{}[] = {{",
        digit);
    for (int byte = 0; byte < kWindowBytes; ++byte) {
      int value = 0;
      for (int bit = 0; bit < 8; ++bit) value |= ((8 * byte + bit) >> digit & 1) << bit;
      source += fmt::format("{},", value);
    }
    source += "};\n";
  }
  return source;
}

// The kernel never runs. It stores each answer at the address that is the question's number.
constexpr std::string_view kAnswerOpcode = "st.local.u64";

constexpr std::string_view kBase = "__cuda_doctor_base";

std::string address_of(const std::string& object) {
  return fmt::format("(const volatile char*)__builtin_addressof({})", object);
}

std::string alias_name(std::size_t index) {
  return fmt::format("__cuda_doctor_type{}_", index);
}

}  // namespace

std::string Measurement::name_type(std::vector<std::string> spellings) {
  aliases_.push_back({std::move(spellings)});
  return alias_name(aliases_.size() - 1);
}

std::string Measurement::define_type(std::string definition, int packing) {
  std::string alias = name_type({std::move(definition)});
  aliases_.back().packing = packing;
  return alias;
}

std::string Measurement::target_of(const std::string& expression) {
  return fmt::format("__cuda_doctor::target<decltype({})>::type",
                     replace_all(expression, kBase, "0"));
}

std::string Measurement::object(const std::string& type) {
  return fmt::format("(*({}*){})", type, kBase);
}

std::string Measurement::complete_object(const std::string& type) {
  return object(fmt::format("__cuda_doctor::whole<{}>", type)) + ".value";
}

Measurement::Question Measurement::ask(std::string expression) {
  questions_.push_back(std::move(expression));
  return questions_.size() - 1;
}

Measurement::Question Measurement::ask_size(const std::string& object) {
  return ask(fmt::format("(const volatile char*)(__builtin_addressof({}) + 1) - {}", object,
                         address_of(object)));
}

Measurement::Question Measurement::ask_offset(const std::string& member) {
  return ask(fmt::format("{} - {}", address_of(member), kBase));
}

Measurement::Question Measurement::ask_alignment(const std::string& type) {
  return ask_offset(object(fmt::format("__cuda_doctor::after_byte<{}>", type)) + ".value");
}

Measurement::Question Measurement::ask_bit_offset(const std::string& member,
                                                  std::int64_t expected_byte) {
  const std::int64_t skipped =
      std::max<std::int64_t>(0, expected_byte - kWindowBytes / 2) / 64 * 64;
  std::string sum = std::to_string(8 * skipped);
  for (int digit = 0; digit < kPositionDigits; ++digit) {
    const std::string buffer = fmt::format("(__cuda_doctor_digit{} - {})", digit, skipped);
    sum += fmt::format(" + (((long long){} & 1) << {})", replace_all(member, kBase, buffer), digit);
  }
  return ask(sum);
}

std::string Measurement::source() const {
  std::string source(kMeasuringPrelude);
  const auto reads_bits = [](const std::string& line) { return contains(line, "_digit0"); };
  if (std::ranges::any_of(questions_, reads_bits)) source += position_patterns();
  for (std::size_t index = 0; index < aliases_.size(); ++index) {
    const auto& [spellings, packing] = aliases_[index];
    if (spellings.empty()) continue;
    if (packing > 0) source += fmt::format("#pragma pack(push, {})\n", packing);
    source += fmt::format("#line {} \"cuda-doctor-types\"\ntypedef {} {};\n", index + 1,
                          spellings[0], alias_name(index));
    if (packing > 0) source += "#pragma pack(pop)\n";
  }
  // A variable, so that the front end does not fold with its own offsets; and never null, so that
  // the test in a conversion to a base folds away.
  source += fmt::format(
      "__attribute__((global)) void __cuda_doctor_measure() {{ char* {} = (char*)0x100000;\n",
      kBase);
  source += "#line 1 \"cuda-doctor-questions\"\n";
  for (std::size_t index = 0; index < questions_.size(); ++index) {
    if (!questions_[index].empty()) {
      source += fmt::format(R"(asm volatile("{} [{}], %0;" :: "l"((long long)({})));)",
                            kAnswerOpcode, index, questions_[index]);
    }
    source += '\n';
  }
  return source + "}\n";
}

bool Measurement::drop_rejected_lines(std::string_view compiler_output) {
  static const RE2 kPlace(
      R"(cuda-doctor-(types|questions)\((\d+)\): \w* ?error|line (\d+) of "?cuda-doctor-(types|questions))",
      RE2::Latin1);
  std::set<std::size_t> types;
  std::set<std::size_t> questions;
  re2::StringPiece rest(compiler_output.data(), compiler_output.size());
  for (std::array<std::string, 4> parts;
       RE2::FindAndConsume(&rest, kPlace, &parts[0], &parts[1], &parts[2], &parts[3]);) {
    (parts[0] + parts[3] == "types" ? types : questions)
        .insert(std::stoul(parts[1] + parts[2]) - 1);
  }
  // Errors in questions may only follow from a type that was misnamed.
  if (types.empty()) {
    for (const std::size_t index : questions) {
      if (index < questions_.size()) questions_[index].clear();
    }
    return !questions.empty();
  }
  for (std::size_t index = 0; index < aliases_.size(); ++index) {
    std::vector<std::string>& spellings = aliases_[index].spellings;
    if (types.contains(index) && !spellings.empty()) spellings.erase(spellings.begin());
    if (!spellings.empty()) continue;
    const auto uses_it = [&](const std::string& text) { return contains(text, alias_name(index)); };
    for (Alias& other : aliases_) std::erase_if(other.spellings, uses_it);
    std::ranges::replace_if(questions_, uses_it, "");
  }
  return true;
}

std::map<Measurement::Question, std::int64_t> Measurement::read_answers(std::string_view text) {
  using OperandKind = ptx::Operand::Kind;
  const ptx::Module module = ptx::read_module(text);
  const ptx::Function* kernel = module.function_named("_Z21__cuda_doctor_measurev");
  if (kernel == nullptr) return {};
  const ptx::Body body = ptx::read_body(*kernel);
  std::map<int, std::optional<std::int64_t>> registers;
  std::map<Question, std::int64_t> answers;
  for (const ptx::Instruction& instruction : body.instructions) {
    if (instruction.operands.size() < 2) continue;
    const ptx::Operand& target = instruction.operands[0];
    const ptx::Operand& source = instruction.operands[1];
    const auto literal =
        source.kind == OperandKind::immediate ? std::optional(source.value) : std::nullopt;
    if (target.kind == OperandKind::reg && !target.is_address) {
      // A register that is written twice depends on a branch.
      const bool is_certain = instruction.name() == "mov" && instruction.guard == ptx::kNone &&
                              !registers.contains(target.index);
      registers[target.index] = is_certain ? literal : std::nullopt;
    } else if (instruction.opcode == kAnswerOpcode && target.kind == OperandKind::immediate) {
      const auto answer = source.kind == OperandKind::reg ? registers[source.index] : literal;
      if (answer) answers[target.value] = *answer;
    }
  }
  return answers;
}

std::map<std::string, std::vector<std::int64_t>> parameter_sizes(std::string_view text) {
  std::map<std::string, std::vector<std::int64_t>> kernels;
  for (const ptx::Function& function : ptx::read_module(text).functions) {
    if (!function.is_kernel) continue;
    for (const ptx::Variable& parameter : function.parameters) {
      kernels[std::string(function.name)].push_back(parameter.size);
    }
  }
  return kernels;
}

std::string without_kernel_bodies(std::string_view source) {
  std::string result;
  const char* copied = source.data();
  Lexer lexer(source);
  std::string_view previous;
  bool in_kernel_head = false;
  int parentheses = 0;
  while (const std::optional<Token> token = lexer.next()) {
    parentheses += static_cast<int>(*token == "(") - static_cast<int>(*token == ")");
    if (*token == "global" && previous == "(" &&
        std::string_view(source.data(), token->text.data()).ends_with("__attribute__((")) {
      in_kernel_head = true;
      parentheses = 2;
    }
    if (in_kernel_head && parentheses == 0 && (*token == ";" || *token == "{")) {
      in_kernel_head = false;
      if (*token == "{" && previous == ")") {
        result.append(copied, token->text.data() + 1);
        std::optional<Token> inner;
        for (int depth = 1; depth > 0 && (inner = lexer.next());) {
          depth += static_cast<int>(*inner == "{") - static_cast<int>(*inner == "}");
        }
        if (!inner) return std::string(source);
        // Pragmas in the body hold past its end.
        for (const std::string_view line : split_lines({token->text.data(), inner->text.data()})) {
          if (line.starts_with("#pragma pack")) result += fmt::format("\n{}\n", line);
        }
        copied = inner->text.data();
      }
    }
    previous = token->text;
  }
  return result.append(copied, source.data() + source.size());
}

}  // namespace cuda_doctor
