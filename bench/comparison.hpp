// `--compare`: holding a benchmark against the JSON of an earlier one.
#pragma once

#include "host/cli/inputs.hpp"

namespace gcn::bench {

/// With no `--compare`, it only records in the JSON what a later comparison needs.
class Comparison {
 public:
  /// Reads the earlier JSON. Throws IoError or InputError.
  explicit Comparison(const cli::Settings& settings);

  /// Records the job. Throws InputError if the earlier one differs.
  void start(const cli::Inputs& inputs, cli::JsonObject& json) const;
  /// Prints the result, then throws Error if a time or a test score got worse beyond the noise.
  void finish(cli::JsonObject& json, cli::Console& console) const;

 private:
  const cli::Settings& settings_;
  cli::Texts earlier_;
};

}  // namespace gcn::bench
