package io.unskew.cli.doctor;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the doctor learned about one table.
 *
 * @param sample the share of the rows that was counted
 * @param imbalance the fullest bucket over the mean, in rows; without a key, the same for the files
 * @param key null for an unbucketed table, unless the user named one
 * @param advice null if the table is even, or nothing that was tried is clearly better
 * @param trialFile the largest file of the advised layout; null if it could not be written
 */
public record Diagnosis(
    String table,
    long rows,
    double sample,
    double imbalance,
    @Nullable KeySummary key,
    FileProfile files,
    List<Finding> findings,
    Outlook outlook,
    List<Prediction> layouts,
    @Nullable Prediction advice,
    @Nullable TrialFile trialFile) {}
