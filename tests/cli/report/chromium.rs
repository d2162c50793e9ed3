//! Drives a headless Chromium with real mouse and key events, through its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(120);
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --hide-scrollbars";

pub struct Chromium {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    calls: u64,
    /// The address of everything that the page asked for.
    pub requests: Vec<String>,
    _profile: TempDir,
}

impl Chromium {
    /// Starts `$CHROMIUM`, or `chromium` from the PATH, on a blank page.
    pub fn start() -> Self {
        let profile = TempDir::new().unwrap();
        let mut process = Command::new("sh")
            // The pipe is descriptors 3 and 4.
            .args([
                "-c",
                r#"exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 </dev/null >/dev/null"#,
                "sh",
            ])
            .args(FLAGS.split_whitespace())
            .args(geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            (output.split(0).map_while(Result::ok))
                .map_while(|message| serde_json::from_slice(&message).ok())
                .try_for_each(|message| sender.send(message))
        });
        let mut browser = Self {
            process,
            messages,
            session: None,
            calls: 0,
            requests: Vec::new(),
            _profile: profile,
        };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    /// Panics on any error that the page has raised or logged meanwhile.
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        let gone = "Chromium does not answer; install it, or name it in CHROMIUM";
        write!(self.process.stdin.as_mut().unwrap(), "{request}\0").expect(gone);
        loop {
            let mut message = self.messages.recv_timeout(PATIENCE).expect(gone);
            let params = &message["params"];
            match message["method"].as_str() {
                Some("Runtime.exceptionThrown") => panic!("the page threw {params}"),
                Some("Log.entryAdded") => assert_ne!(params["entry"]["level"], "error", "{params}"),
                Some("Network.requestWillBeSent") => self
                    .requests
                    .extend(params["request"]["url"].as_str().map(str::to_owned)),
                _ if message["id"] == self.calls => {
                    assert!(message["error"].is_null(), "{method}: {message}");
                    return message["result"].take();
                }
                _ => {}
            }
        }
    }

    /// Opens a report in a window `width` pixels wide, in the `light` or the `dark` scheme.
    pub fn open(&mut self, page: &Path, width: u32, scheme: &str) {
        let screen =
            json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        self.call("Emulation.setEmulatedMedia", features);
        self.call(
            "Page.navigate",
            json!({"url": format!("file://{}", page.display())}),
        );
        self.wait_for("document.querySelector('.chart .grid')");
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let request =
            json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    pub fn wait_for(&mut self, condition: &str) {
        let start = Instant::now();
        while self.evaluate(&format!("Boolean({condition})")) != true {
            assert!(start.elapsed() < PATIENCE, "never true: {condition}");
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    /// A property of the first element that `selector` finds.
    pub fn get(&mut self, selector: &str, property: &str) -> Value {
        self.evaluate(&format!("document.querySelector({selector:?}).{property}"))
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.get(selector, "textContent")
            .as_str()
            .unwrap()
            .to_owned()
    }

    pub fn count(&mut self, selector: &str) -> Value {
        self.evaluate(&format!("document.querySelectorAll({selector:?}).length"))
    }

    pub fn click(&mut self, selector: &str) {
        self.drag(selector, 0.5, 0.5);
    }

    /// Presses the mouse at one share of an element's width and lets go at another.
    pub fn drag(&mut self, selector: &str, from: f64, to: f64) {
        self.get(selector, "scrollIntoView({block: 'center'})");
        let area = self.get(selector, "getBoundingClientRect().toJSON()");
        let [left, top, width, height] =
            ["x", "y", "width", "height"].map(|key| area[key].as_f64().unwrap());
        for (kind, share) in [
            ("mousePressed", from),
            ("mouseMoved", to),
            ("mouseReleased", to),
        ] {
            let (x, y) = (left + share * width, top + height / 2.0);
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "buttons": 1, "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn press(&mut self, key: &str, code: u32) {
        for kind in ["rawKeyDown", "keyUp"] {
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code}),
            );
        }
    }

    /// Saves a picture of the whole page as `NAME.png`, if `$SCREENSHOTS` names a folder.
    pub fn screenshot(&mut self, name: &str) {
        let Some(folder) = std::env::var_os("SCREENSHOTS") else {
            return;
        };
        let reply = self.call(
            "Page.captureScreenshot",
            json!({"captureBeyondViewport": true}),
        );
        let picture = BASE64_STANDARD
            .decode(reply["data"].as_str().unwrap())
            .unwrap();
        std::fs::write(Path::new(&folder).join(format!("{name}.png")), picture).unwrap();
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // Its helpers share its process group.
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}
