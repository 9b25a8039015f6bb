// The names that people give to columns, and the ways they write a cell.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gcn::io {

enum class ColumnRole { kId, kSource, kTarget, kWeight, kLabel, kSplit, kOther };

/// Letter case, spaces and punctuation do not count. "target" is both kTarget and kLabel.
bool names_role(std::string_view header_cell, ColumnRole role);
bool is_header_word(std::string_view cell);
/// "id", "user_id", "paperId".
bool names_some_id(std::string_view header_cell);
/// Whether the ids under this heading are those of nodes ("gene_id"), or of samples ("Patient").
bool names_nodes(std::string_view header_cell);
bool names_samples(std::string_view header_cell);
/// "Total", "Sum".
bool names_totals(std::string_view id);

/// Empty, NA, NaN, null and the like.
bool is_missing(std::string_view cell);
/// A number with a decimal point or a decimal comma, or true or false.
std::optional<double> parse_cell(std::string_view cell);

}  // namespace gcn::io
