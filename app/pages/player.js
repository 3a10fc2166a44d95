"use strict";
// Plays each canvas[data-clip] that is on the screen. reel.py describes the bytes.
const FPS = 15, FRAME = 87, UNSEEN = 255, PAUSE = 6, SIZE = 360;
const HANDS = ["#4adeb0", "#70b2ff"];
const BONES = [[0, 1, 5, 9, 13, 17, 0], [1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16], [17, 18, 19, 20]];
const clips = JSON.parse(document.getElementById("clips").textContent);
const visible = new Map();
const toggle = document.getElementById("pause"), slow = document.getElementById("slow");

function drawBody(pen, x, y, width) {
  pen.fillStyle = "#2c3545";
  pen.beginPath();
  pen.roundRect(x - 1.25 * width, y + 1.05 * width, 2.5 * width, UNSEEN * 2, 0.5 * width);
  pen.rect(x - 0.22 * width, y, 0.44 * width, 1.1 * width);
  pen.fill();
  pen.fillStyle = "#4e5b72";
  pen.beginPath();
  pen.ellipse(x, y - 0.06 * width, 0.55 * width, 0.72 * width, 0, 0, 2 * Math.PI);
  pen.fill();
  pen.fillStyle = "#171c25";
  for (const side of [-1, 1]) pen.fillRect(x + (0.21 * side - 0.05) * width, y - 0.27 * width, 0.1 * width, 0.1 * width);
}

function drawHand(pen, points, colour) {
  pen.beginPath();
  for (const bone of BONES) {
    bone.forEach((point, place) => pen[place ? "lineTo" : "moveTo"](points[2 * point], points[2 * point + 1]));
  }
  for (const [style, width] of [["#0e1117", 6], [colour, 3.2]]) {
    pen.strokeStyle = style;
    pen.lineWidth = width;
    pen.stroke();
  }
}

function draw(canvas, {bytes, step}) {
  const count = bytes.length / FRAME, index = Math.min(step % (count + PAUSE), count - 1);
  const frame = bytes.subarray(index * FRAME, (index + 1) * FRAME), pen = canvas.getContext("2d");
  pen.setTransform(SIZE / UNSEEN, 0, 0, SIZE / UNSEEN, 0, 0);
  pen.clearRect(0, 0, UNSEEN, UNSEEN);
  pen.lineCap = pen.lineJoin = "round";
  if (frame[86] !== UNSEEN && frame[84] !== UNSEEN) drawBody(pen, ...frame.subarray(84));
  for (const slot of [1, 0]) {
    if (frame[42 * slot] !== UNSEEN) drawHand(pen, frame.subarray(42 * slot), HANDS[slot]);
  }
  pen.fillStyle = "#96a1b4";
  pen.fillRect(0, UNSEEN - 3, UNSEEN * (index + 1) / count, 3);
}

// A canvas holds pixels only while it is on the screen, so a long page needs little memory.
const watcher = new IntersectionObserver(entries => {
  for (const {target, isIntersecting} of entries) {
    target.width = target.height = isIntersecting ? SIZE : 1;
    visible.delete(target);
    if (isIntersecting) {
      const bytes = Uint8Array.from(atob(clips[target.dataset.clip]), letter => letter.charCodeAt(0));
      visible.set(target, {bytes, step: toggle.checked ? bytes.length / FRAME >> 1 : 0});
      draw(target, visible.get(target));
    }
  }
}, {rootMargin: "200px"});

function tick() {
  for (const [canvas, state] of toggle.checked ? [] : visible) {
    state.step += 1;
    draw(canvas, state);
  }
  setTimeout(tick, (slow.checked ? 3000 : 1000) / FPS);
}

toggle.checked = matchMedia("(prefers-reduced-motion: reduce)").matches;
document.querySelectorAll("canvas[data-clip]").forEach(canvas => watcher.observe(canvas));
tick();
