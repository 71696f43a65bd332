#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "finding/finding.h"
#include "ptx/body.h"

namespace cuda_doctor {

// What a function can get to, in unoptimised PTX. A branch whose condition is a constant, also
// through arguments and results, is followed one way only, as the optimiser would.
class Reach {
 public:
  // An instruction of note, by what it is and where.
  struct Site {
    enum class Kind : std::uint8_t {
      null_call,  // nvcc puts one in place of a call to a host function
      undefined_function,
      variable,
      doubtful_instruction,  // the architecture may lack it
    };

    Kind kind = Kind::null_call;
    std::string_view name;  // the symbol, the opcode, or for a null call its function
    Location place;
    Location own_place;  // the nearest in the project's files on the way there

    auto operator<=>(const Site&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  // What is known of a register or an argument.
  struct Value {
    enum class Kind : std::uint8_t { unknown, constant, local_address };
    Kind kind = Kind::unknown;
    std::int64_t number = 0;

    auto operator<=>(const Value&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  struct Outcome {
    bool has_effect = false;  // on memory that outlives the thread; also if that is not known
    bool prints = false;
    bool traps = false;
    bool returns = false;
    std::optional<Value> result;
    std::vector<Site> sites;
    std::vector<Location> functions;  // the project's own that it runs, while it has no effect
  };

  // `own_file` gives the real path of one of the project's files, and nothing for another's.
  using OwnFile = std::function<std::optional<std::string>(const std::string&)>;
  Reach(const ptx::Module& module, const OwnFile& own_file);

  const Outcome& from(const ptx::Function& function, std::vector<Value> arguments = {});
  // The line of its head; no file if it is not the project's own.
  Location own_location_of(const ptx::Function& function);

 private:
  class Walk;
  struct Routine {
    ptx::Body body;
    std::vector<bool> is_set_once;  // by register
    std::map<std::vector<Value>, Outcome> outcomes;
  };

  Routine& routine_of(const ptx::Function& function);
  Location place_in(const ptx::Body& body, int place, bool own) const;
  bool is_doubtful(std::string_view opcode);

  const ptx::Module& module_;
  std::map<int, std::string> own_files_;
  std::set<std::string_view> variables_;
  std::map<const ptx::Function*, Routine> routines_;
  std::unordered_map<std::string_view, bool> doubtful_;
  int depth_ = 0;
};

}  // namespace cuda_doctor
