#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "definitions/outline.h"

namespace cuda_doctor {

// One name, or one piece of a line, with two values.
struct TwoValues {
  std::string name;               // empty where a macro wrote the value
  const Token* origin = nullptr;  // in the host's pass: the definition that differs, or the value
  std::string on_host;
  std::string on_device;
  bool is_flag = false;  // 0 and 1 only
};

// Compares the constants of the host's pass with those of one pass for the device.
class PassValues {
 public:
  PassValues(const Outline& host, const Outline& device) : host_(host), device_(device) {}

  // The other pass's definition of the same thing.
  static const Definition* partner_of(const Definition& definition, const Outline& own,
                                      const Outline& other);

  // For the word at `at` in a function of the host's pass.
  std::optional<TwoValues> of_word(const Definition& function, Tokens tokens, std::size_t at);
  // For one line of source as the two passes have it.
  std::optional<TwoValues> of_line(Tokens on_host, Tokens on_device, std::string_view scope) const;

 private:
  const Definition* likely_meaning(Tokens tokens, std::size_t at, std::string_view scope) const;
  std::optional<TwoValues> of_definition(const Definition& definition);
  std::optional<TwoValues> compare(const Definition& definition, const Definition& partner);

  const Outline& host_;
  const Outline& device_;
  std::map<const Definition*, std::optional<TwoValues>> known_;
  int depth_ = 0;
};

}  // namespace cuda_doctor
