"""Network cameras on loopback, which can be switched off and on again."""

import base64
import os
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice

import av
from running import PATIENCE

from signtrellis.features.io.opencv import cv2

USER, PASSWORD = "ana", "s3cr@t"
LOGIN = "ana:s3cr%40t"
FPS = 15


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def filmed(pictures, stop):
    """The pictures over and over, at a camera's pace."""
    for picture in islice(cycle(pictures), FPS * PATIENCE):
        if stop.wait(1 / FPS):
            return
        yield picture


def jpeg(picture):
    return cv2.imencode(".jpg", picture)[1].tobytes()


@contextmanager
def in_background(serve):
    """Runs `serve(stop)`, which is to return once `stop` is set."""
    stop = threading.Event()
    thread = threading.Thread(target=serve, args=[stop])
    thread.start()
    try:
        yield stop
    finally:
        stop.set()
        thread.join()


@contextmanager
def http_camera(port, pictures, files=None):
    """Motion JPEG at /video, as phone apps send it, and `files` by their paths."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            if (
                self.headers["Authorization"]
                != f"Basic {base64.b64encode(f'{USER}:{PASSWORD}'.encode()).decode()}"
            ):
                self.begin(401, {"WWW-Authenticate": 'Basic realm="camera"', "Content-Length": 0})
            elif path in (files or {}):
                self.begin(200, {"Content-Length": len(files[path])})
                self.wfile.write(files[path])
            elif path == "/video":
                self.begin(200, {"Content-Type": "multipart/x-mixed-replace; boundary=frame"})
                for part in map(jpeg, filmed(pictures, stop)):
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(part)}\r\n\r\n"
                    self.wfile.write(head.encode() + part + b"\r\n")
            else:
                self.send_error(404)

        def begin(self, status, headers):
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()

        def handle(self):
            with suppress(ConnectionError):
                super().handle()

        def log_message(self, *_):
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", port), Handler) as server,
        in_background(lambda _: server.serve_forever(0.05)) as stop,
    ):
        try:
            yield f"http://{LOGIN}@127.0.0.1:{port}/video"
        finally:
            server.shutdown()


@contextmanager
def tcp_camera(port, pictures):
    """Bare JPEGs to one client, as `rpicam-vid --codec mjpeg --listen` sends them."""

    def serve(stop):
        with suppress(OSError), server.accept()[0] as client:
            for picture in filmed(pictures, stop):
                client.sendall(jpeg(picture))

    with socket.create_server(("127.0.0.1", port)) as server:
        server.settimeout(PATIENCE)
        with in_background(serve):
            yield f"tcp://127.0.0.1:{port}"


@contextmanager
def rtsp_camera(port, pictures):
    """H.264 from MediaMTX, which asks for a password."""
    address = f"rtsp://{LOGIN}@127.0.0.1:{port}/video"
    settings = {f"MTX_{name}": "no" for name in ("RTMP", "HLS", "WEBRTC", "SRT")} | {
        "MTX_RTSPADDRESS": f"127.0.0.1:{port}",
        "MTX_RTSPTRANSPORTS": "tcp",
        "MTX_PATHS_VIDEO_SOURCE": "publisher",
        "MTX_AUTHINTERNALUSERS_0_USER": USER,
        "MTX_AUTHINTERNALUSERS_0_PASS": PASSWORD,
    }

    def publish(stop):
        for index, picture in enumerate(filmed(pictures, stop)):
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts = index
            container.mux(stream.encode(frame))

    program = shutil.which("mediamtx")
    assert program, "needs MediaMTX on the PATH: see .ci/run"
    with subprocess.Popen([program, os.devnull], env=settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("[RTSP]" in line for line in server.stdout)
            with av.open(address, "w", "rtsp", container_options={"rtsp_transport": "tcp"}) as container:
                options = {"preset": "ultrafast", "tune": "zerolatency", "g": "5"}
                stream = container.add_stream("libx264", rate=FPS, options=options)
                stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
                container.start_encoding()
                with in_background(publish):
                    yield address
        finally:
            server.kill()
