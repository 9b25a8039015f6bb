#include "host/io/formats/node_table.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "host/io/features.hpp"
#include "host/io/table/table.hpp"

namespace gcn::io {
namespace {

using Columns = std::vector<std::size_t>;
using Wanted = NodeRequest::Wanted;

constexpr std::size_t kRowsToSeeIds = 16;
constexpr std::size_t kFewLabelings = 3;
/// Ids stand near the front; looking further would slow wide tables.
constexpr std::size_t kColumnsToSearchForIds = 32;

/// Whether this is the table of values per sample and node, whose header holds ids.
bool holds_samples(const NodeRequest& request) {
  return request.task == Task::kSample && request.features();
}

bool may_be_ids(const ColumnProfile& profile) {
  return profile.whole_numbers == profile.numbers && 2 * profile.distinct > profile.present;
}

/// A node may be called "Protein1" too, so only a column of names counts, unless it is the first.
std::optional<std::size_t> named_id_among_values(const Table& table) {
  const std::size_t first = table.columns()[0];
  const ColumnProfile leading = table.profile(first);
  if (leading.numbers == 0 && leading.distinct == table.sample().size()) return std::nullopt;
  for (const std::size_t column : table.columns()) {
    if (!names_samples(table.heading(column)) && !names_nodes(table.heading(column))) continue;
    if (column == first) return column;
    const ColumnProfile profile = table.profile(column);
    if (profile.numbers == 0 && profile.distinct == table.sample().size()) return column;
  }
  return std::nullopt;
}

std::optional<std::size_t> choose_id(const Table& table, const NodeRequest& request,
                                     Reading& reading) {
  const std::string& asked = request.id_column;
  if (asked == kNoIdColumn) return std::nullopt;
  if (!asked.empty()) {
    if (const auto column = table.find(asked)) return column;
  }
  auto id = table.find(ColumnRole::kId);
  if (!id && request.task == Task::kSample) id = named_id_among_values(table);
  const std::size_t first = table.columns()[0];
  const bool guessed = !id && !table.has_row_names() && !names_some_id(table.heading(first));
  if (!id && table.columns().size() > 1 && (!guessed || may_be_ids(table.profile(first)))) {
    id = first;
  }
  if (!id && !request.features() && table.columns().size() == 2 &&
      table.profile(first).numbers == 0 && may_be_ids(table.profile(table.columns()[1]))) {
    id = table.columns()[1];
  }
  // Two files may name their ids differently, but a name that fits nothing is a mistake.
  if (!asked.empty() && (!id || (guessed && table.has_header())))
    table.require_one(asked, "--id-column");
  const bool is_plain =
      holds_samples(request) ? table.profile(first).numbers == 0 : !request.features();
  if (id && (!asked.empty() || (guessed && (!is_plain || id != first)))) {
    reading.note("{}: {} is read as the ids; --id-column changes that", table.name(),
                 table.describe(*id));
  }
  return id;
}

Columns likely_labels(const Table& table, const NodeRequest& request, Columns free,
                      Reading& reading) {
  std::erase_if(free, [&](auto c) { return names_role(table.heading(c), ColumnRole::kSplit); });
  if (free.empty()) fail("{} has no column of labels beside its ids", table.name());
  if (free.size() == 1) return free;

  const auto is_numeric = [&](std::size_t column) { return table.profile(column).is_numeric(); };
  const auto is_flag = [&](std::size_t column) {
    return is_numeric(column) && table.profile(column).distinct <= 2;
  };
  const auto kind = reading.options.target.value_or(TargetKind::kClass);
  Columns chosen = free;
  if (const auto named = table.find(ColumnRole::kLabel)) {
    chosen = {*named};
  } else if (!std::ranges::all_of(free, is_flag) &&
             (kind == TargetKind::kClass || !std::ranges::all_of(free, is_numeric))) {
    std::erase_if(chosen, [&](std::size_t column) {
      const ColumnProfile profile = table.profile(column);
      // A remark that every row has repeats too, but sorts nothing.
      return may_be_ids(profile) || (profile.distinct == 1 && table.is_all_sampled());
    });
    // A few ways to classify the same samples: the main one comes first.
    if (request.task == Task::kSample && chosen == free && free.size() <= kFewLabelings &&
        std::ranges::none_of(free, is_numeric)) {
      reading.note("{} has {}; the first is used, and --label-column changes that", table.name(),
                   table.describe_all(free));
      return {free[0]};
    }
    if (chosen.size() != 1) {
      fail("{} has {}; say which holds the labels with --label-column", table.name(),
           table.describe_all(free));
    }
  }
  reading.note("{}: the labels are read from {}; --label-column changes that", table.name(),
               table.describe_all(chosen));
  return chosen;
}

Columns choose_labels(const Table& table, const NodeRequest& request, const Columns& free,
                      Reading& reading) {
  if (request.wanted == Wanted::kFeatures) return {};
  if (!request.label_column.empty()) {
    reading.label_column_used = true;
    Columns asked = table.require(request.label_column, "--label-column");
    for (const std::size_t column : asked) {
      if (!std::ranges::binary_search(free, column)) {
        fail("{}: {} cannot hold both ids and labels", table.name(), table.describe(column));
      }
    }
    return asked;
  }
  if (request.every_column_is_used) return free;
  const bool optional = request.wanted == Wanted::kFeaturesAndAnyLabels;
  if (optional && !table.find(ColumnRole::kLabel)) return {};
  return likely_labels(table, request, free, reading);
}

/// Such as "1,250.50", "$3" or "5%": numbers to their owner, so refused and not left out.
bool holds_amounts(const Table& table, std::size_t column) {
  return std::ranges::all_of(table.sample(), [&](const Row& row) {
    if (column >= row.cells.size() || is_missing(row.cells[column])) return true;
    const std::string& cell = row.cells[column];
    return std::ranges::any_of(cell, is_digit) &&
           cell.find_first_not_of("0123456789.,' $%\u00A0\u202F\u20AC\u00A3", 1) ==
               std::string::npos &&
           std::isalpha(cell[0] & 0xFF) == 0;
  });
}

/// Leaves out what would give the answer away or mean nothing, and says so.
Columns choose_features(const Table& table, const NodeRequest& request, const Columns& free,
                        Reading& reading) {
  if (request.every_column_is_used) return free;
  Columns features;
  Columns labels;
  Columns texts;
  Columns other_ids;
  const auto label_names = split_at(request.label_column, ",");
  const std::size_t rows = table.sample().size();
  for (const std::size_t column : free) {
    const std::string heading = lower_case(table.heading(column));
    const auto& first_row = table.sample()[0].cells;
    const bool starts_numeric = column < first_row.size() && parse_cell(first_row[column]);
    const ColumnProfile profile = !starts_numeric || column < kColumnsToSearchForIds
                                      ? table.profile(column)
                                      : ColumnProfile{};
    const bool unique = profile.whole_numbers == rows && profile.distinct == rows;
    if (names_role(heading, ColumnRole::kLabel) || std::ranges::any_of(label_names, [&](auto name) {
          return !parse_integer(name) && lower_case(name) == heading;
        })) {
      labels.push_back(column);
    } else if (profile.present > 0 && profile.numbers == 0 && !holds_amounts(table, column)) {
      texts.push_back(column);
    } else if (unique && names_some_id(table.heading(column))) {
      other_ids.push_back(column);
    } else {
      features.push_back(column);
      if (unique && rows >= kRowsToSeeIds && !holds_samples(request)) {
        reading.note("{}: {} is used as a feature, though it looks like ids", table.name(),
                     table.describe(column));
      }
    }
  }
  const auto note_left_out = [&](const Columns& columns, std::string_view reason) {
    if (columns.empty()) return;
    reading.note("{}: left {} out of the features, as {}", table.name(),
                 table.describe_all(columns), reason);
  };
  note_left_out(labels, "labels");
  note_left_out(texts, "text and not numbers");
  note_left_out(other_ids, "ids");
  return features;
}

std::vector<std::string> headings(const Table& table, const Columns& columns) {
  std::vector<std::string> names;
  for (const std::size_t column : columns) {
    if (table.heading(column).empty()) return {};
    names.emplace_back(table.heading(column));
  }
  return names;
}

/// pandas names unnamed columns 0, 1, 2, ..., which looks like a row of data.
bool starts_with_column_numbers(const Table& table) {
  const auto& cells = table.sample()[0].cells;
  if (table.has_header() || cells.size() < 2 || cells[0] != "0" || !counts_up(cells)) return false;
  const auto below = table.sample().subspan(1);
  if (below.empty() || may_be_ids(profile_column(below, 0))) return false;
  const ColumnProfile last = profile_column(below, cells.size() - 1);
  return cells.size() > 3 || last.whole_numbers < last.present;
}

class LabelCollector {
 public:
  LabelCollector(Table& table, Columns columns)
      : table_(table),
        columns_(std::move(columns)),
        labels_{.where = table.name(),
                .columns = std::ssize(columns_),
                .column_names = headings(table, columns_)} {
    const ColumnProfile profile = columns_.empty() ? ColumnProfile{} : table.profile(columns_[0]);
    mostly_text_ = columns_.size() == 1 && 2 * profile.numbers < profile.present;
  }

  void add_row() {
    if (columns_.size() > 1)
      check_dense_size(labels_.rows(), labels_.columns, present_, labels_.where);
    for (const std::size_t column : columns_) {
      const std::string_view cell = table_[column];
      const bool missing = is_missing(cell);
      if (missing && !cell.empty() && spelled_missing_++ == 0) missing_spelling_ = cell;
      if (columns_.size() > 1) {
        present_ += !missing;
        labels_.numbers.push_back(missing ? NAN : table_.number(column));
        continue;
      }
      labels_.texts.emplace_back(missing ? "" : cell);
      const auto number = mostly_text_ ? parse_number(cell) : table_.try_number(column);
      labels_.numbers.push_back(number.value_or(NAN));
    }
  }

  std::optional<Labels> finish(Reading& reading) && {
    if (columns_.empty()) return std::nullopt;
    if (spelled_missing_ > 0) {
      reading.note("{}: {} is read as \"no label\" in {}", table_.name(),
                   excerpt(missing_spelling_), counted(spelled_missing_, "cell"));
    }
    return std::move(labels_);
  }

 private:
  Table& table_;
  Columns columns_;
  Labels labels_;
  bool mostly_text_ = false;
  std::int64_t present_ = 0;
  std::int64_t spelled_missing_ = 0;
  std::string missing_spelling_;
};

}  // namespace

NodeRows read_node_table(ByteStream& bytes, const NodeRequest& request, Ids& ids,
                         Reading& reading) {
  const TableForm form = holds_samples(request)         ? TableForm::kHeaded
                         : request.task == Task::kGraph ? TableForm::kGappy
                                                        : TableForm::kAny;
  Table table(bytes, reading,
              {request.id_column, request.label_column,
               request.task == Task::kSample ? "barcode,patient,subject" : ""},
              form);
  if (table.sample().empty() || table.columns().empty()) fail("{} has no rows", table.name());
  const bool numbered_header = request.id_column.empty() && starts_with_column_numbers(table);
  if (numbered_header) {
    table.next();
    reading.note("{}: read as a header of column numbers", table.where());
  }
  const auto id = choose_id(table, request, reading);
  Columns free(table.named_columns().begin(), table.named_columns().end());
  if (id) std::erase(free, *id);
  const Columns label_columns = choose_labels(table, request, free, reading);
  std::vector<bool> is_label(table.columns().back() + 1);
  for (const std::size_t column : label_columns) is_label[column] = true;
  std::erase_if(free, [&](std::size_t column) { return is_label[column]; });
  const Columns feature_columns =
      request.features() ? choose_features(table, request, free, reading) : Columns{};

  for (const std::size_t column : feature_columns) {
    if (holds_samples(request) && table.heading(column).empty()) {
      fail("{}: {} has no id in the header", table.name(), table.describe(column));
    }
  }

  NodeRows rows{.origin = Origin(table.name()),
                .feature_names = headings(table, feature_columns),
                .doubtful_rows = table.doubtful_rows(),
                .id_heading = std::string(id ? table.heading(*id) : ""),
                .feature_columns = feature_columns};
  FeatureRows features(std::ssize(feature_columns));
  LabelCollector labels(table, label_columns);
  std::vector<float> values(feature_columns.size());
  for (; table.next(); ++rows.count) {
    rows.origin.add(rows.count, table.line());
    if (id && table[*id].empty()) fail("{}: the id is missing", table.where());
    if (id) rows.ids.push_back(ids.code(table[*id]));
    std::ranges::transform(feature_columns, values.begin(),
                           [&](auto c) { return table.number(c); });
    features.add(values);
    labels.add_row();
  }
  rows.features = checked_features(std::move(features).finish(), table.name());
  rows.labels = std::move(labels).finish(reading);
  return rows;
}

}  // namespace gcn::io
