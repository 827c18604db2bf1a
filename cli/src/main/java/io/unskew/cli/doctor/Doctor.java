package io.unskew.cli.doctor;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.report.Loads;
import io.unskew.cli.terminal.Progress;
import io.unskew.cli.user.UserError;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Examines a table in one scan, and if it needs another layout, tries some in a second and the best
 * in a third.
 */
record Doctor(HiveClient hive, Progress progress, Request request) {
  /** For a key that the table is not bucketed by, until the table's size is known. */
  private static final int USUAL_BUCKETS = 32;

  Diagnosis examine(TableInfo table) {
    request.partition().checkAgainst(table);
    Optional<Bucketing> bucketing = bucketingToExamine(table);
    progress.step("Counting the rows of " + table.name());
    Census census =
        bucketing
            .map(by -> Census.of(hive, table, by, request))
            .orElseGet(() -> Census.ofFiles(hive, table, request));
    if (census.files().isEmpty() && !request.partition().isEmpty()) {
      throw new UserError(table.name() + " has no rows in" + request.partition().clause());
    }

    Optional<List<DataFile>> listed = FileSizes.listed(hive, census.files());
    List<DataFile> files =
        listed.orElseGet(
            () -> FileSizes.estimated(hive, table, request.partition(), census.files()));
    FileProfile profile = FileProfile.of(table, files, listed.isEmpty());
    long rows = files.stream().mapToLong(DataFile::rows).sum();
    List<Finding> findings =
        new ArrayList<>(new FileFindings(table, files, profile, request.goodFileBytes()).all());
    String name = table.name().toString();

    KeySummary key = census.key();
    if (key == null || rows == 0) {
      return new Diagnosis(
          name,
          rows,
          request.sample(),
          profile.imbalance(),
          null,
          profile,
          findings,
          Outlook.of(table, findings),
          List.of(),
          null,
          null);
    }
    findings.addAll(0, KeyFindings.of(key));
    double imbalance = key.rowsPerBucket().imbalance();
    List<Layout> candidates = List.of();
    List<Prediction> layouts = List.of();
    if (imbalance > Loads.UNEVEN || !key.declared() || request.buckets() != null) {
      progress.step("Trying other layouts of " + table.name());
      candidates = new Candidates(table, key, profile, request).all();
      layouts = new Trial(table, request).run(hive, candidates);
    }
    Prediction advice = Prediction.best(layouts, key).orElse(null);
    TrialFile trialFile = null;
    if (advice != null) {
      progress.step("Writing one bucket of " + table.name() + " to a temporary table");
      trialFile =
          TrialFile.write(
                  hive,
                  table,
                  files,
                  candidates.get(layouts.indexOf(advice)),
                  advice.rowsPerBucket())
              .orElse(null);
    }
    return new Diagnosis(
        name,
        rows,
        request.sample(),
        imbalance,
        key,
        profile,
        findings,
        Outlook.of(table, findings),
        layouts,
        advice,
        trialFile);
  }

  private Optional<Bucketing> bucketingToExamine(TableInfo table) {
    List<String> key =
        (request.key().isEmpty() ? table.bucketColumns() : request.key())
            .stream().map(name -> keyColumn(table, name)).toList();
    if (key.isEmpty()) {
      return Optional.empty();
    }
    if (key.equals(table.bucketColumns())) {
      return Optional.of(Bucketing.declaredBy(table));
    }
    int usual = table.bucketColumns().isEmpty() ? USUAL_BUCKETS : table.bucketCount();
    return Optional.of(new Bucketing(key, Objects.requireNonNullElse(request.buckets(), usual), 2));
  }

  private static String keyColumn(TableInfo table, String name) {
    String known = table.columns().stream().map(HiveClient.Column::name).collect(joining(", "));
    HiveClient.Column column =
        table
            .column(name)
            .orElseThrow(
                () ->
                    new UserError(
                        table.name()
                            + " has no column "
                            + name
                            + " to bucket by; it has "
                            + known));
    // Hive hashes a binary value with whatever else is in its buffer, so no bucket can be
    // predicted.
    if (column.isComplex() || column.type().equals("binary")) {
      throw new UserError(
          "the key column " + name + " is " + column.type() + ", which the doctor cannot examine");
    }
    return column.name();
  }
}
