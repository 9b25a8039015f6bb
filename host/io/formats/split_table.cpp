#include "host/io/formats/split_table.hpp"

#include <algorithm>
#include <unordered_map>

#include "gcn/io/names.hpp"
#include "host/io/ids.hpp"
#include "host/io/table/table.hpp"

namespace gcn::io {
namespace {

using Part = std::vector<std::int32_t> Split::*;

/// Null if the cell names no part.
Part part_named(std::string_view cell) {
  const std::string name = lower_case(cell);
  if (name == "train" || name == "training") return &Split::train;
  if (name == "val" || name == "valid" || name == "validation" || name == "dev") {
    return &Split::validation;
  }
  return name == "test" || name == "testing" ? &Split::test : nullptr;
}

bool means_unused(std::string_view cell) {
  return is_missing(cell) || lower_case(cell) == "none" || lower_case(cell) == "unused";
}

std::size_t find_part_column(const Table& table) {
  if (const auto named = table.find(ColumnRole::kSplit)) return *named;
  for (const std::size_t column : table.columns()) {
    const auto names_part = [&](const Row& row) {
      return column < row.cells.size() && part_named(row.cells[column]) != nullptr;
    };
    if (std::ranges::any_of(table.sample(), names_part)) return column;
  }
  fail("{} has no column that says train, validation or test", table.name());
}

}  // namespace

Split read_split_table(const File& file, const Dataset& data, Reading& reading) {
  ByteStream bytes(file, reading.options);
  Table table(bytes, reading);
  const std::size_t part_column = find_part_column(table);
  std::vector<std::size_t> others = table.columns();
  std::erase(others, part_column);
  if (others.empty()) fail("{} needs a column of ids beside the parts", table.name());
  const std::size_t id_column = table.find(ColumnRole::kId).value_or(others[0]);

  const std::string_view noun = example_noun(data.task());
  const auto& names = data.task() == Task::kNode ? data.node_ids : data.example_ids;
  Ids ids;
  std::unordered_map<Code, std::int32_t> example_of_id;
  for (std::int32_t example = 0; example < std::ssize(names); ++example) {
    example_of_id.emplace(ids.code(names[example]), example);
  }
  const auto find_example = [&](Code id) -> std::int32_t {
    if (names.empty()) return id < data.example_count() ? id : -1;
    const auto found = example_of_id.find(id);
    return found == example_of_id.end() ? -1 : found->second;
  };

  Split split;
  std::vector<bool> seen(data.example_count());
  for (std::int64_t row = 0; table.next(); ++row) {
    const std::string_view id = table[id_column];
    const Part part = part_named(table[part_column]);
    const std::int32_t example = find_example(ids.code(id));
    if (part == nullptr) {
      const bool is_header = row == 0 && example < 0 && table.doubtful_rows() > 0;
      if (is_header || means_unused(table[part_column])) continue;
      fail("{}: {} is not train, validation, test or none", table.where(),
           excerpt(table[part_column]));
    }
    if (example < 0) fail("{}: no {} has the id {}", table.where(), noun, excerpt(id));
    if (seen[example]) fail("{}: the id {} is in the split twice", table.where(), excerpt(id));
    if (!data.targets.is_labelled(example)) {
      fail("{}: the {} {} has no label, so it cannot be in the split", table.where(), noun,
           excerpt(id));
    }
    seen[example] = true;
    (split.*part).push_back(example);
  }
  if (split.train.empty()) fail("{} puts no {} in train", table.name(), noun);
  for (auto* part : {&split.train, &split.validation, &split.test}) std::ranges::sort(*part);
  return split;
}

}  // namespace gcn::io
