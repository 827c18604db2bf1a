-- Tries Unskew in one session, with nothing installed:
--   beeline -u JDBC_URL --hivevar unskew_jar=hdfs:///apps/unskew/unskew-hook.jar -i session-trial.sql
-- The user must be allowed to ADD JAR and to set the hook. This replaces the server's own semantic
-- hooks for the session: if SET hive.semantic.analyzer.hook shows any, list them here too.
ADD JAR ${hivevar:unskew_jar};
SET hive.semantic.analyzer.hook=io.unskew.hook.SkewJoinHook;
SET unskew.mode=on;
SET unskew.report.all=true;
