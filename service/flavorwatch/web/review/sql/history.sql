-- What people said of a lot or of its runs, and the states that the lot went through.
SELECT recorded_at, who, why, kind, key, sample.release, sample.may_ship,
  decision.release AS decision, amendment, len(review.reviews) AS signatures,
  [
    each.signal.compound || ' ' || coalesce(
      format('from {:.1f} to {:.1f} s', each.signal.evidence.start_s, each.signal.evidence.end_s),
      'is absent')
    FOR each IN correction.integrations
  ] AS integrated,
  [each.compound FOR each IN correction.dropped] AS dropped
FROM history
WHERE key IN (SELECT unnest($1))
  AND kind IN ('sample', 'decision', 'review', 'amendment', 'correction', 'run', 'screen')
ORDER BY seq DESC
