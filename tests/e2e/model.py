"""A model on loopback that plays a script to an agent, and answers Sayso as the judge."""

import json
import threading
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DONE = "SCRIPT_DONE"


def anthropic(call, ident):
    if call:
        block = {"type": "tool_use", "id": ident, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{ident}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def responses(call, ident):
    if not call:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": DONE}]}
    elif isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": ident, "name": call[0], "input": call[1]}
    else:
        item = {"type": "function_call", "call_id": ident, "name": call[0], "arguments": json.dumps(call[1])}
    return [
        {"type": "response.created", "response": {"id": ident}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": ident}},
    ]


def gemini(call, _ident):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": DONE}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def chat(call, ident):
    delta = {"role": "assistant", "content": DONE}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        delta = {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": ident, "type": "function", "function": function}],
        }
    chunk = {"id": ident, "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    return [
        {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}]},
    ]


STREAMS = {
    "/messages": anthropic,
    "/responses": responses,
    ":streamGenerateContent": gemini,
    "/completions": chat,
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, kind, text, status=200):
        body = text.encode()
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.send("application/json", "{}", 404)

    def do_POST(self):
        model, path = self.server, self.path.split("?")[0]
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        # Agents stream, and Sayso does not.
        if path.endswith("/completions") and not request.get("stream"):
            model.judged.append({**request, "key": self.headers["authorization"]})
            time.sleep(model.delay)
            if model.verdict is None:
                return None
            text = json.dumps({"verdict": model.verdict, "reason": "The mock says so."})
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
            return self.send("application/json", json.dumps({"choices": [choice]}))
        stream = next((stream for end, stream in STREAMS.items() if path.endswith(end)), None)
        if not stream:
            return self.do_GET()
        # Requests without tools are the agent's own chores, such as naming the session.
        call = None
        if any(tool != {"functionDeclarations": []} for tool in request.get("tools") or []):
            model.requests.append(request)
            call = model.script.popleft() if model.script else None
        events = stream(call, f"call_{len(model.requests)}")
        lines = [
            (f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events
        ]
        return self.send("text/event-stream", "".join(lines) + ("data: [DONE]\n\n" if stream is chat else ""))


class Model(ThreadingHTTPServer):
    """Answers each request with the next `(tool, arguments)` of `script`, and then with plain text."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = deque()
        self.requests = []
        # With none, the judge hangs up.
        self.verdict = "allow"
        self.delay = 0
        self.judged = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def heard(self):
        """Everything that the agent has told the model, tool results included."""
        return json.dumps(self.requests[-1:])
