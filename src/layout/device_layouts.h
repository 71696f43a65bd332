#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "layout/measurement.h"
#include "layout/members.h"
#include "layout/pairing.h"
#include "layout/replicas.h"

namespace cuda_doctor {

// Asks the generated code for the layouts of paired types.
class LayoutQuestions {
 public:
  LayoutQuestions(const Pairing& pairing, const TypeGraph& host, const LoweredSource& source)
      : pairing_(pairing), host_(host), source_(source) {}

  // False if no C++ can name the type. `in_full` adds its alignment and its virtual bases.
  bool ask_about(std::size_t pair, bool in_full);

  // For a type without a name. False if no replica can be written for it.
  bool ask_about_replica(std::size_t pair);

  Measurement& measurement() { return measurement_; }

  // By pair. A type is left out unless its size and all its offsets were answered.
  std::map<std::size_t, Layout> layouts_in(std::string_view ptx) const;

 private:
  struct AskedMember {
    FlatMember member;
    Measurement::Question offset = 0;
    std::optional<Measurement::Question> size;
  };
  struct AskedType {
    Measurement::Question size = 0;
    std::optional<Measurement::Question> alignment;
    std::vector<AskedMember> members;
  };

  void ask(std::size_t pair, const std::string& type, bool in_full,
           const std::function<std::string(const FlatMember&)>& expression_of);
  const std::string& alias_of_pair(std::size_t pair);
  const std::string& alias_of_base(int record);
  std::string member_expression(const std::string& type, const FlatMember& member);

  const Pairing& pairing_;
  const TypeGraph& host_;
  const LoweredSource& source_;
  Measurement measurement_;
  Replicas replicas_{source_, measurement_};
  std::map<std::size_t, std::string> pair_aliases_;
  std::map<int, std::string> base_aliases_;
  std::map<std::size_t, AskedType> asked_;
};

}  // namespace cuda_doctor
