// Loading small files that a test writes, and showing the result as text.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "gcn/error.hpp"
#include "gcn/io/load.hpp"
#include "tests/io/samples.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"

namespace gcn::test {

using Strings = std::vector<std::string>;
using Nodes = std::vector<std::int32_t>;

/// "a>b b>c*2": the edges in order under the user's ids, with any weights.
std::string edges_of(const Dataset& data);
/// "likes: a>b; knows: b>c".
std::string supports_of(const Dataset& data);
/// "s1:1,2 s2:3,4".
std::string samples_of(const Dataset& data);
/// "a:1,0 b:0,2", whether dense or sparse.
std::string features_of(const Dataset& data);
/// "a:red b:? c:0,1".
std::string labels_of(const Dataset& data);
std::string notes_of(const Dataset& data);

class ReaderTest : public ScratchTest {
 protected:
  ReaderTest();

  /// An empty file content means no such file. A file's name may be changed below.
  Dataset load(std::string_view edges, std::string_view features = {},
               std::string_view labels = {}) const;
  /// Writes the files under `folder`, and returns its path.
  std::string write_all(const std::string& folder, const Files& files) const;
  Dataset load_folder(const Files& files) const;
  Dataset load_file(const std::string& name, std::string_view content) const;

  LoadOptions options;
  std::string edge_name = "edges.csv";
  std::string feature_name = "features.csv";
  std::string label_name = "labels.csv";
};

}  // namespace gcn::test

#define GCN_EXPECT_NOTE(data, text) \
  EXPECT_THAT(::gcn::test::notes_of(data), ::testing::HasSubstr(text))
#define GCN_EXPECT_REFUSAL(statement, text) GCN_EXPECT_ERROR(statement, ::gcn::InputError, text)
