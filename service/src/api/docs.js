// Starts /docs. A kept path's id cannot be known beforehand, so its examples name the newest one of this page.

let newestPath = "newest";

SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#page",
  validatorUrl: null,
  deepLinking: true,
  tryItOutEnabled: true,
  requestInterceptor(request) {
    request.url = request.url.replace(/\/paths\/newest(?=$|[/?])/, `/paths/${newestPath}`);
    return request;
  },
  responseInterceptor(response) {
    if (response.status === 201 && response.url.endsWith("/paths")) newestPath = response.body.id;
    return response;
  },
});
