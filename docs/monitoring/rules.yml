# Prometheus alert rules for barkline, scraped as the job "barkline". See README.md beside this file.
groups:
  - name: barkline
    rules:
      - alert: BarklineDown
        expr: up{job="barkline"} == 0
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: barkline on {{ $labels.instance }} is down or out of reach, so nobody is watching the dog.

      - alert: BarklineAlertsNotArriving
        expr: barkline_alerts_pending > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Alerts by {{ $labels.channel }} are stuck. `barkline alerts list` shows why.

      - alert: BarklineAlertsGivenUp
        expr: increase(barkline_alerts_dropped_total[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: An alert by {{ $labels.channel }} was given up, and will never arrive.

      - alert: BarklineNoAlertChannel
        expr: sum without (channel) (barkline_alert_channel_configured) == 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: No email, ntfy, webhook or MQTT channel is set up.

      - alert: BarklineMqttDown
        expr: >-
          barkline_mqtt_connected == 0
          and ignoring (channel) barkline_alert_channel_configured{channel="mqtt"} == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The MQTT broker is out of reach. `barkline alerts test mqtt` shows why.

      - alert: BarklineDogUnwatched
        expr: >-
          barkline_dog_alone == 1
          unless ignoring (camera, stream) barkline_stream_live{stream="camera"} == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The dog is alone, and no camera is streaming.

      - alert: BarklineDogUpset
        expr: >-
          barkline_mood{mood=~"sick|distressed"} == 1
          and ignoring (mood) barkline_dog_alone == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The dog has seemed {{ $labels.mood }} for 15 minutes while alone. This is no diagnosis.

      - alert: BarklineAnalysisBehind
        expr: >-
          barkline_analysis_lag_seconds > 10
          and ignoring (stream) barkline_stream_live{stream="camera"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Analysis of {{ $labels.camera }} cannot keep up with its stream.

      - alert: BarklineStreamUnreadable
        expr: rate(barkline_analysis_unreadable_total[5m]) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The camera {{ $labels.camera }} keeps sending media that cannot be decoded.

      - alert: BarklineEventsLost
        expr: increase(barkline_journal_dropped_total[1h]) > 0
        labels:
          severity: critical
        annotations:
          summary: Events were lost because the database cannot be written. Is the disk full?

      - alert: BarklineWrongKeys
        expr: increase(barkline_rtmp_refused_total{reason="wrong_key"}[15m]) > 20
        labels:
          severity: warning
        annotations:
          summary: A camera has an old stream key, or someone is guessing.
