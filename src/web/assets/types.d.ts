// The shapes of the API's answers, for `tsc --checkJs`. docs/api.md describes them.

type Child = Node | string | false | null | undefined | Child[];
type Region = { node: HTMLElement; refresh: () => Promise<void> };
type Mood = "sick" | "distressed" | "angry" | "bored" | "happy" | "relaxed" | "unseen";
type Area = { x0: number; y0: number; x1: number; y1: number };

interface Status {
  alone: boolean;
  presence: "home" | "away" | "auto";
  mood: Mood;
  reason: string;
  sound: string | null;
  cameras: { name: string; live: boolean; dog: boolean; problem: string | null }[];
  call: { friend: string; camera: string } | null;
  call_prevented_by: string[];
}

interface LiveEvents {
  status: Status;
  sight: { camera: string; dogs: { area: Area; posture: string | null }[]; person: boolean };
  sound: { camera: string; level: number; voice: string | null };
}

interface Link {
  server: string;
  state: string;
  error?: string;
}

interface Camera {
  name: string;
  publish_url: string | null;
  play_url: string | null;
  screen_url: string | null;
  live: boolean;
  masks: Area[];
  rotation: number | null;
  source: Link | null;
  restreams: Link[];
}

interface Friend {
  name: string;
  profile: { dog: string; about: string };
  mode: "automatic" | "ask" | "never";
  link: "direct" | "relayed" | "rtmp" | "down";
  problem?: string;
  paused_until: string | null;
}

interface CallSide {
  before: Mood;
  during: Mood;
  after: Mood | null;
  barks: number;
}

interface Call {
  friend: string;
  started: string;
  why_started: string;
  seconds: number | null;
  why_ended: string | null;
  went: "well" | "unclear" | "badly";
  ours: CallSide;
  theirs: CallSide | null;
}

interface CallLogEntry {
  at: string;
  times: number;
  friend: string | null;
  origin: "automatic" | "owner" | "friend";
  outcome: string;
  reason: string;
}

interface Delivery {
  channel: string;
  state: "pending" | "delivered" | "failed";
  error: string | null;
}

interface Channel {
  channel: "email" | "ntfy" | "webhook" | "mqtt";
  settings: Record<string, string | number | boolean | string[]> | null;
  in_config_file: boolean;
  pending: number;
  last_delivery: Delivery | null;
}

interface PastAlert {
  id: string;
  at: string;
  title: string;
  body: string;
  has_picture: boolean;
  snoozed: boolean;
  deliveries: Delivery[];
}

type Bowl = { camera: string; area: Area };
type Tries = { tries: number; settled: number | null };
type Prospect = Tries & {
  rank: number | null;
  verdict: "untested" | "unproven" | "helps" | "hinders";
};

interface SoothingItem {
  id: number;
  name: string;
  kind: "voice" | "music" | "picture" | "video" | "tune";
  seconds: number | null;
  mood: Mood;
  weight: number;
  rating: number | null;
  prospects: Record<string, Prospect>;
}

interface SoothingTry {
  at: string;
  mood: Mood;
  name: string | null;
  by_hand: boolean;
  heard: boolean;
  ending: "finished" | "worse" | "call" | "company" | "stopped" | "failed";
  settled: number | null;
}

interface Soothing {
  enabled: boolean;
  items: SoothingItem[];
  unaided: Record<string, Tries>;
  recent: SoothingTry[];
  playing: { item: number; name: string; camera: string; since: string } | null;
  screens: string[];
  max_file_mb: number;
}
