#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "probes/probe.h"

namespace cuda_doctor {

std::vector<FlagSet> built_in_flag_sets();

// The built-in probes, then those in `folders`. Throws Error for a folder or manifest that is
// wrong.
std::vector<Probe> load_probes(const std::vector<std::string>& folders);

// `path` names the manifest in messages. Throws Error.
Probe parse_probe_manifest(std::string_view text, const std::string& path);

bool runs_under(const Probe& probe, const FlagSet& flag_set);

}  // namespace cuda_doctor
