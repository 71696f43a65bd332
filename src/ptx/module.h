#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cuda/architectures.h"
#include "ptx/variable.h"

namespace cuda_doctor::ptx {

struct Dim3 {
  std::int64_t x = 1;
  std::int64_t y = 1;
  std::int64_t z = 1;

  auto operator<=>(const Dim3&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Function {
  std::string_view name;
  bool is_kernel = false;
  Linkage linkage = Linkage::internal;
  std::vector<Variable> parameters;
  std::vector<Variable> results;
  std::optional<Dim3> max_threads;            // .maxntid, from __launch_bounds__
  std::optional<Dim3> required_threads;       // .reqntid
  std::optional<Dim3> cluster;                // .reqnctapercluster
  std::optional<std::int64_t> max_registers;  // .maxnreg
  std::optional<std::int64_t> min_blocks;     // .minnctapersm
  bool never_returns = false;                 // .noreturn
  std::string_view body;                      // for read_body(); empty if only declared
};

// The declarations of a PTX text. Every view points into that text, which must outlive it.
struct Module {
  std::optional<Release> version;
  Arch target;                      // `sm` is 0 without a .target
  std::vector<Function> functions;  // each once, in the order of first mention
  std::vector<Variable> variables;
  std::map<int, std::string> files;  // by the number that .loc uses
  bool is_whole = true;              // false if some text was not understood and was passed over

  // The index in `functions`, also under an .alias.
  std::unordered_map<std::string_view, std::size_t> function_indexes;

  const Function* function_named(std::string_view name) const;
};

enum class Parameters : std::uint8_t { read, skipped };

// Takes any text. Bodies are only skipped over, so this is about as fast as a search.
Module read_module(std::string_view text, Parameters parameters = Parameters::read);

}  // namespace cuda_doctor::ptx
