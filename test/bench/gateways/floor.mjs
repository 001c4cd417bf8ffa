// What no gateway on Node can do without: an HTTP server, a pipe, and one parse each way to swap the id.
// Usage: node floor.mjs PORT COMMAND ARG…
import { spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';

const [port, command, ...args] = process.argv.slice(2);
const { stdin, stdout } = spawn(command, args);
const replies = new Map();
let sent = 0;

function relay(body, response) {
  const message = JSON.parse(body);
  if (!('id' in message)) return response.writeHead(202).end();
  const { id } = message;
  message.id = ++sent;
  replies.set(sent, (answer) => {
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(Object.assign(answer, { id })));
  });
  stdin.write(`${JSON.stringify(message)}\n`);
}

createInterface({ input: stdout }).on('line', (line) => {
  const answer = JSON.parse(line);
  const { id } = answer;
  replies.get(id)(answer);
  replies.delete(id);
});

createServer((request, response) => {
  let body = '';
  request.setEncoding('utf8');
  request.on('data', (text) => (body += text));
  request.on('end', () => relay(body, response));
}).listen(Number(port), '127.0.0.1');
