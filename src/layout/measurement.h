#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// `sizeof` and debug information repeat what nvcc's front end believes, which its code generator
// may not follow. Pointer arithmetic in a kernel folds to the numbers that kernels really use.

namespace cuda_doctor {

// Device code to append to a source file, with one question to a line, so that a line that does
// not compile can be taken out.
class Measurement {
 public:
  using Question = std::size_t;

  // Returns an alias for the first of `spellings` that compiles.
  std::string name_type(std::vector<std::string> spellings);

  // Returns an alias for a new struct or union, defined under `#pragma pack(packing)` unless 0.
  std::string define_type(std::string definition, int packing);

  // A spelling for what `expression` leads to through pointers and arrays.
  static std::string target_of(const std::string& expression);

  // `object` expressions are built on object(type), such as `object(type) + ".count"`.
  static std::string object(const std::string& type);
  static std::string complete_object(const std::string& type);

  Question ask_size(const std::string& object);
  Question ask_offset(const std::string& member);
  Question ask_alignment(const std::string& type);
  // The answer is right within a few hundred bytes of `expected_byte`.
  Question ask_bit_offset(const std::string& member, std::int64_t expected_byte);

  bool empty() const { return questions_.empty(); }
  std::string source() const;

  // Gives up the lines that the compiler's errors point at. False if they point at none.
  bool drop_rejected_lines(std::string_view compiler_output);

  // From the PTX of source(). A question whose answer is not a constant has none.
  static std::map<Question, std::int64_t> read_answers(std::string_view text);

 private:
  struct Alias {
    std::vector<std::string> spellings;
    int packing = 0;
  };

  Question ask(std::string expression);

  std::vector<Alias> aliases_;
  std::vector<std::string> questions_;  // empty once given up
};

// The bytes of each parameter of each kernel in the PTX.
std::map<std::string, std::vector<std::int64_t>> parameter_sizes(std::string_view text);

// Preprocessed source with every kernel's body emptied: the types stay, the long compile goes.
std::string without_kernel_bodies(std::string_view source);

}  // namespace cuda_doctor
