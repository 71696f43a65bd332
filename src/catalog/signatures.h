#pragma once

#include <re2/re2.h>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "util/embedded.h"

// The data under signatures/ and log.toml, whose keys docs/explain.md describes.
namespace cuda_doctor::logs {

enum class Stage { configure, compile, link, load, run };

enum class Strength {
  certain,   // the message has this one cause
  likely,    // other causes give the same message
  fallback,  // a headline: any other error says more
  warning,   // printed as a warning, so it counts only if nothing unrelated fails
};

// What a line is when no signature knows it. Of several that match, the last here holds.
enum class LineKind {
  plain,
  suspect,    // worded like a failure, but builds that succeed print such lines too
  chatter,    // progress and context, which is plain however it is worded
  wrapper,    // repeats that something else failed: make, ninja, pip
  failure,    // a failure that may well be the result of another
  exception,  // a failure with a cause of its own, outside the build
  warning,
  link_error,
  compile_error,
  quote,  // echoed source or command
};

using Values = std::map<std::string, std::string, std::less<>>;

// The first row whose pattern is found in the value `from` gives its named groups and its cells.
struct ValueTable {
  struct Row {
    std::string pattern;
    Values cells;
  };
  std::string from;  // empty: the log around the message, nearest line first
  std::vector<Row> rows;
};

struct FixTemplate {
  std::string summary;
  std::string code;
  std::string when;    // a value that must be known
  std::string unless;  // a value that must not be
};

struct Signature {
  std::string rule;
  Stage stage = Stage::run;
  Strength strength = Strength::certain;
  int rank = 0;  // of two signatures on one line, the higher wins
  std::vector<std::string> match;
  std::string unless;
  std::string then;
  std::string near;
  std::string unless_near;
  std::string needs;
  std::vector<std::string> outranks;
  std::string subject;
  std::string message;
  std::vector<FixTemplate> fixes;
  std::vector<ValueTable> tables;
};

struct KindPattern {
  LineKind kind;
  std::string pattern;
};

struct Catalog {
  std::vector<std::string> words;  // a line with none of these is never looked at
  std::string prefix;              // what CI systems and launchers put before a line
  std::string success;             // how the log of a build that worked ends
  std::vector<KindPattern> kinds;
  std::vector<ValueTable> tables;  // for every rule
  std::vector<Signature> signatures;
};

// Throws Error, naming the file, on a mistake in the data.
Catalog parse_catalog(std::span<const EmbeddedFile> files);

// The embedded one, read on first use.
const Catalog& catalog();

// Patterns match bytes, since a log need not be UTF-8.
RE2::Options pattern_options();

// Compiled on first use and kept.
const RE2& compiled(const std::string& pattern);

}  // namespace cuda_doctor::logs
