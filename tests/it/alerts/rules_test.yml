# For `promtool test rules`: the rules that join two metrics, where a wrong label would silence them.
rule_files: [../../../docs/monitoring/rules.yml]
tests:
  - interval: 1m
    input_series:
      # All is well here: one of two cameras is off, MQTT is not set up, and email is.
      - { series: 'barkline_dog_alone{instance="well"}', values: 1x70 }
      - { series: 'barkline_mood{instance="well", mood="distressed"}', values: 0x70 }
      - { series: 'barkline_stream_live{instance="well", camera="a", stream="camera"}', values: 1x70 }
      - { series: 'barkline_stream_live{instance="well", camera="b", stream="camera"}', values: 0x70 }
      - { series: 'barkline_analysis_lag_seconds{instance="well", camera="b"}', values: 30x70 }
      - { series: 'barkline_mqtt_connected{instance="well"}', values: 0x70 }
      - { series: 'barkline_alert_channel_configured{instance="well", channel="mqtt"}', values: 0x70 }
      - { series: 'barkline_alert_channel_configured{instance="well", channel="email"}', values: 1x70 }
      # Only the screen is live here, and the broker is gone.
      - { series: 'barkline_dog_alone{instance="blind"}', values: 1x70 }
      - { series: 'barkline_stream_live{instance="blind", camera="a", stream="camera"}', values: 0x70 }
      - { series: 'barkline_stream_live{instance="blind", camera="a", stream="screen"}', values: 1x70 }
      - { series: 'barkline_mqtt_connected{instance="blind"}', values: 0x70 }
      - { series: 'barkline_alert_channel_configured{instance="blind", channel="mqtt"}', values: 1x70 }
      # The dog is upset here, analysis is slow, and there is no channel.
      - { series: 'barkline_dog_alone{instance="upset"}', values: 1x70 }
      - { series: 'barkline_mood{instance="upset", mood="distressed"}', values: 1x70 }
      - { series: 'barkline_stream_live{instance="upset", camera="a", stream="camera"}', values: 1x70 }
      - { series: 'barkline_analysis_lag_seconds{instance="upset", camera="a"}', values: 30x70 }
      - { series: 'barkline_alert_channel_configured{instance="upset", channel="email"}', values: 0x70 }
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - { labels: '{alertname="BarklineDogUnwatched", instance="blind"}', value: 1 }
          - { labels: '{alertname="BarklineMqttDown", instance="blind"}', value: 1 }
          - { labels: '{alertname="BarklineDogUpset", instance="upset"}', value: 1 }
          - { labels: '{alertname="BarklineAnalysisBehind", instance="upset"}', value: 1 }
          - { labels: '{alertname="BarklineNoAlertChannel", instance="upset"}', value: 1 }
